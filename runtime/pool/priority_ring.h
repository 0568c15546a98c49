/* The jobs of one priority, in a ring whose two ends have different locks. Each end remembers what it last saw of the
 * other, so the two share a cache line only when that runs out. */
#ifndef FILCH_POOL_PRIORITY_RING_H
#define FILCH_POOL_PRIORITY_RING_H

#include <filch/pool.h>

#include "deque/deque.h"
#include "runtime/observe/strand.h"
#include "runtime/scheduler/locals.h"

/* An accepted job. It fills a cache line, so that neighbours are written and read independently. */
typedef struct filch_entry {
  alignas(64) filch_job job; /* Null in a gap, which a job leaves when it is removed out of turn. */
  void *argument;
  filch_function clean_up;
  filch_future *future;
  void *context; /* A job inherits only these two. It may outlive a group that it was submitted from. */
  filch_float_mode float_mode;
  int64_t accepted_ns;    /* Only for a fiber, or if the pool is timing. */
  filch_path *start_path; /* Only if the job is recorded. ThreadSanitizer also uses its address as the job's key. */
} filch_entry;

/* head_seen <= head <= tail_seen <= tail <= head_seen + size. All zero is an empty ring. */
typedef struct filch_priority_ring {
  alignas(FILCH_CACHE_LINE) filch_entry *slots; /* Written under both locks, like the next. */
  uint64_t size;                                /* A power of two. */

  alignas(FILCH_CACHE_LINE) _Atomic uint64_t tail; /* Written under the tail lock, like the next. */
  uint64_t head_seen;                              /* Nobody reads the slots before this one any more. */

  alignas(FILCH_CACHE_LINE) uint64_t head; /* Under the head lock, like the rest. */
  uint64_t tail_seen;
  uint64_t gaps;
  uint64_t searched;    /* No fiber lies before this index, so searches pass each plain job only once. */
  uint32_t passed_over; /* Turns that other rings have had while this one waited. */
} filch_priority_ring;

static inline filch_entry *filch_ring_entry(const filch_priority_ring *ring, uint64_t index) {
  return &ring->slots[index & (ring->size - 1)];
}

/* Sequentially consistent, as pushing is: a worker sees the job, or the submitter sees that no worker is wanted yet. */
static inline uint64_t filch_ring_tail(const filch_priority_ring *ring) {
  return atomic_load_explicit(&ring->tail, memory_order_seq_cst);
}

/* ---- Under the tail lock ---- */

static inline uint64_t filch_ring_free_slots(const filch_priority_ring *ring) {
  return ring->size - (atomic_load_explicit(&ring->tail, memory_order_relaxed) - ring->head_seen);
}

/* Needs a free slot. */
void filch_ring_push(filch_priority_ring *ring, const filch_entry *entry);

/* ---- Under the head lock ---- */

/* Moves the head past any gaps, and returns whether a job is there. */
bool filch_ring_has_job(filch_priority_ring *ring);

/* Changes whenever a job leaves this ring's head, or a job of a higher priority overtakes it. */
static inline uint64_t filch_ring_progress(const filch_priority_ring *ring) {
  return ring->head << 32 | ring->passed_over;
}

/* Needs a job at the head. */
void filch_ring_pop(filch_priority_ring *ring, filch_entry *entry);

/* The index is at or after the head. */
void filch_ring_remove(filch_priority_ring *ring, uint64_t index, filch_entry *entry);

/* The first job that is a fiber, or null. No batch may be open. */
const filch_entry *filch_ring_find_fiber(filch_priority_ring *ring);

/* ---- Under both ---- */

/* Moves the jobs, without the gaps, to a ring that is at most half full. False if there is no memory. */
bool filch_ring_rebuild(filch_priority_ring *ring);

#endif
