/* What a pool is made of. An accepted job is in the queue, or belongs to a runner, or has been counted as ended.
 *
 * Locks are taken in this order: the fibers' lock, a future's, the tail lock, the head lock, a consumer's. The places'
 * lock may be taken under any of the first four. No user code runs under any. */
#ifndef FILCH_POOL_STATE_H
#define FILCH_POOL_STATE_H

#include "runtime/lifecycle/default_runtime.h"
#include "runtime/pool/places.h"
#include "runtime/pool/queue.h"

#define FILCH_DESTROYER_WAITS (UINT32_C(1) << 31) /* In `references`. */

/* Fields are grouped by who writes them. */
struct filch_pool {
  /* Ends an idle worker's wait. While the queue holds a job, this is set, or a worker that cleared it has yet to look
   * at the queue, or a submitter has yet to set it. */
  alignas(FILCH_CACHE_LINE) _Atomic bool wants_worker;

  alignas(FILCH_CACHE_LINE) filch_pool_config config; /* Constant, with the defaults filled in; like the next two. */
  filch_runtime *runtime;
  uint64_t fork_generation;
  _Atomic(struct filch_fiber_set *) fiber_set; /* Set once, if the pool is given fibers. */
  bool is_shut_down;                           /* Written under both locks, like the next. */
  _Atomic bool should_stop;

  filch_places places;
  filch_queue queue;

  /* Under the tail lock. */
  alignas(FILCH_CACHE_LINE) uint64_t rejected, caller_ran, overflowed;
  uint64_t unqueued; /* Jobs that were accepted, but never pushed. */
  _Atomic uint32_t
      references; /* Held by callers that will touch the pool again, though they have no lock and no job. */

  /* Under the head lock. */
  alignas(FILCH_CACHE_LINE) filch_list runners;
  filch_wait_queue idle_waiters, submitters;
  bool is_room_wanted;
  uint32_t room_wanted_at; /* A blocked submitter is notified when this many jobs have left the queue. */
  size_t blocked;
  filch_tally tally;

  filch_join_point join_point; /* Of the jobs that a profile has measured. */
};

/* The flags that end an idle worker's wait are sequentially consistent, as filch_wait requires. */
static inline bool filch_is_set(const _Atomic bool *flag) { return atomic_load_explicit(flag, memory_order_seq_cst); }

static inline bool filch_test_and_clear(_Atomic bool *flag) {
  return filch_is_set(flag) && atomic_exchange_explicit(flag, false, memory_order_seq_cst);
}

static inline bool filch_pool_is_inherited(const filch_pool *pool) {
  return pool->fork_generation != filch_fork_generation();
}

static inline filch_status filch_pool_check(const filch_pool *pool) {
  if (pool == NULL) return FILCH_NULL_ARGUMENT;
  return filch_pool_is_inherited(pool) ? FILCH_FORKED : FILCH_OK;
}

/* Under the head lock. */
static inline bool filch_pool_is_idle(const filch_pool *pool) {
  return filch_list_is_empty(&pool->runners) && filch_queue_length(&pool->queue) == 0;
}

/* Before taking a lock, or under one. The pool is not freed until the reference is released. */
static inline void filch_pool_retain(filch_pool *pool) {
  atomic_fetch_add_explicit(&pool->references, 1, memory_order_relaxed);
}

static inline void filch_pool_release(filch_pool *pool) {
  _Atomic uint32_t *const references = &pool->references;
  /* Pairs with the look before the free. */
  if (atomic_fetch_sub_explicit(references, 1, memory_order_release) & FILCH_DESTROYER_WAITS)
    filch_futex_wake(references, 1);
}

#endif
