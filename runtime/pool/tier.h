/* The jobs of one priority, in a ring whose two ends have different locks. Each end remembers what it last saw of the
 * other, so they share a cache line only when that runs out. */
#ifndef FILCH_POOL_TIER_H
#define FILCH_POOL_TIER_H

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
  filch_path *ticket;  /* Where the job starts, if it is recorded. Also, for ThreadSanitizer, an address of its own. */
} filch_entry;

/* head_seen <= head <= tail_seen <= tail <= head_seen + size. All zero is an empty tier. */
typedef struct filch_tier {
  alignas(FILCH_CACHE_LINE) filch_entry *slots; /* Written under both locks, like the next. */
  uint64_t size;                                /* A power of two. */

  alignas(FILCH_CACHE_LINE) _Atomic uint64_t tail; /* Written under the tail lock, like the next. */
  uint64_t head_seen;

  alignas(FILCH_CACHE_LINE) _Atomic uint64_t head; /* Written under the head lock, like the next two. */
  uint64_t tail_seen;
  uint32_t passed_over; /* Turns that other tiers have had while this one waited. */
} filch_tier;

static inline filch_entry *filch_tier_slot(const filch_tier *tier, uint64_t index) {
  return &tier->slots[index & (tier->size - 1)];
}

/* Under the tail lock. A push needs a slot. */
bool filch_tier_has_slot(filch_tier *tier);
void filch_tier_push(filch_tier *tier, const filch_entry *entry);

/* Under both locks. Moves the jobs, without the gaps, to a ring that is at most half full. False if out of memory. */
bool filch_tier_rebuild(filch_tier *tier);

/* Under the head lock. A pop needs a job. */
bool filch_tier_find_job(filch_tier *tier);
void filch_tier_pop(filch_tier *tier, filch_entry *entry);
void filch_tier_pluck(filch_tier *tier, uint64_t index, filch_entry *entry);

static inline bool filch_tier_has_job(filch_tier *tier) {
  /* The first test spares the tiers that are not in use a call. Pairs with pushing. */
  return (tier->tail_seen != atomic_load_explicit(&tier->head, memory_order_relaxed) ||
          tier->tail_seen != atomic_load_explicit(&tier->tail, memory_order_seq_cst)) &&
         filch_tier_find_job(tier);
}

#endif
