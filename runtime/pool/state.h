/* What a pool is made of. An accepted job is in the queue, or belongs to a runner, or has been counted as ended. */
#ifndef FILCH_POOL_STATE_H
#define FILCH_POOL_STATE_H

#include "runtime/platform/futex.h"
#include "runtime/pool/queue.h"
#include "runtime/pool/workers.h"
#include "runtime/scheduler/default_runtime.h"

#define FILCH_NOBODY_TO_NOTIFY UINT64_MAX
#define FILCH_DESTROYER_WAITS (UINT32_C(1) << 31) /* In `references`. */

/* Fields are grouped by who writes them. */
struct filch_pool {
  /* While the queue holds a job, this is set, or a worker that cleared it has yet to look, or a submitter to set it. */
  alignas(FILCH_CACHE_LINE) _Atomic bool wants_worker;

  alignas(FILCH_CACHE_LINE) filch_pool_config config; /* Constant, with the defaults filled in; like the next two. */
  filch_runtime *runtime;
  uint64_t fork_generation;
  _Atomic(struct filch_fiber_set *) fiber_set; /* Set once, if the pool is given fibers. */
  bool is_shut_down;                           /* Written under both locks, like the next. */
  _Atomic bool should_stop;
  filch_pool_workers workers;

  filch_queue queue;

  /* Under the tail lock. */
  alignas(FILCH_CACHE_LINE) uint64_t rejected, caller_ran, overflowed;
  uint64_t unqueued;           /* Jobs that were accepted, but never pushed. */
  _Atomic uint32_t references; /* Threads that will touch the pool again, though they hold no lock and no job. */

  /* Under the head lock. */
  alignas(FILCH_CACHE_LINE) uint64_t completed, failed, discarded, cancelled;
  struct filch_runner *runners;
  uint64_t notify_at; /* The first blocked submitter is woken when this many jobs have been removed. */
  bool is_awaited;
  _Atomic uint32_t idle_count; /* A futex: how often waiters have been told that every job has ended. */
  size_t active, blocked;
  struct filch_blocked *first_blocked, *last_blocked;
  uint64_t queue_wait[FILCH_POOL_BUCKETS], run_time[FILCH_POOL_BUCKETS];

  filch_join_point join_point; /* Of the jobs that a profile has measured. */
};

static inline bool filch_pool_is_inherited(const filch_pool *pool) {
  return pool->fork_generation != filch_fork_generation();
}

static inline filch_status filch_pool_check(const filch_pool *pool) {
  if (pool == NULL) return FILCH_NULL_ARGUMENT;
  return filch_pool_is_inherited(pool) ? FILCH_FORKED : FILCH_OK;
}

/* Before taking a lock, or under one. The pool is not freed until the visit ends. */
static inline void filch_pool_retain(filch_pool *pool) {
  atomic_fetch_add_explicit(&pool->references, 1, memory_order_relaxed);
}

static inline void filch_pool_release(filch_pool *pool) {
  _Atomic uint32_t *const references = &pool->references;
  /* Pairs with the look before the free. */
  if (atomic_fetch_sub_explicit(references, 1, memory_order_release) & FILCH_DESTROYER_WAITS)
    filch_futex_wake(references, 1);
}

static inline void filch_pool_lock_both(filch_pool *pool) {
  filch_lock_acquire(&pool->queue.tail_lock);
  filch_lock_acquire(&pool->queue.head_lock);
}

static inline void filch_pool_unlock_both(filch_pool *pool) {
  filch_lock_release(&pool->queue.head_lock);
  filch_lock_release(&pool->queue.tail_lock);
}

#endif
