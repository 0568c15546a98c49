/* The jobs of one priority, in a ring whose two ends have different locks. Each end remembers what it last saw of the
 * other, so they share a cache line only when that runs out. */
#ifndef FILCH_POOL_PRIORITY_RING_H
#define FILCH_POOL_PRIORITY_RING_H

#include <filch/pool.h>

#include "deque/deque.h"
#include "runtime/observe/strand.h"
#include "runtime/platform/cpu.h"

/* An accepted job. It fills a cache line, so that neighbours are written and read independently. */
typedef struct filch_entry {
  alignas(64) filch_job job; /* Null in a gap, which a job leaves when it is taken out of turn. */
  void *argument;
  filch_function clean_up;
  filch_future *future;
  void *context;
  filch_float_mode float_mode;
  int64_t accepted_ns; /* Only if the pool is timing. */
  filch_path
      *start_path; /* Where the job starts, if it is recorded. Also, for ThreadSanitizer, an address of its own. */
} filch_entry;

/* head_seen <= head <= tail_seen <= tail <= head_seen + size. All zero is an empty ring. */
typedef struct filch_priority_ring {
  alignas(FILCH_CACHE_LINE) filch_entry *slots; /* Written under both locks, like the next. */
  uint64_t size;                                /* A power of two. */

  alignas(FILCH_CACHE_LINE) _Atomic uint64_t tail; /* Written under the tail lock, like the next. */
  uint64_t head_seen;

  alignas(FILCH_CACHE_LINE) _Atomic uint64_t head; /* Written under the head lock, like the next two. */
  uint64_t tail_seen;
  uint32_t passed_over; /* Turns that other rings have had while this one waited. */
} filch_priority_ring;

static inline filch_entry *filch_priority_ring_slot(const filch_priority_ring *ring, uint64_t index) {
  return &ring->slots[index & (ring->size - 1)];
}

/* Under the tail lock. A push needs a slot. */
bool filch_priority_ring_has_slot(filch_priority_ring *ring);
void filch_priority_ring_push(filch_priority_ring *ring, const filch_entry *entry);

/* Under both locks. Moves the jobs, without the gaps, to a ring that is at most half full. False if out of memory. */
bool filch_priority_ring_rebuild(filch_priority_ring *ring);

/* Under the head lock. A pop needs a job. */
bool filch_priority_ring_find_job(filch_priority_ring *ring);
void filch_priority_ring_pop(filch_priority_ring *ring, filch_entry *entry);
void filch_priority_ring_remove(filch_priority_ring *ring, uint64_t index, filch_entry *entry);

static inline bool filch_priority_ring_has_job(filch_priority_ring *ring) {
  /* The first test spares the rings that are not in use a call. Pairs with pushing. */
  return (ring->tail_seen != atomic_load_explicit(&ring->head, memory_order_relaxed) ||
          ring->tail_seen != atomic_load_explicit(&ring->tail, memory_order_seq_cst)) &&
         filch_priority_ring_find_job(ring);
}

#endif
