/* What a pool is made of. An accepted job is in the queue, or belongs to a runner, or has been counted as ended.
 *
 * Locks are taken in this order: the fibers' lock, a future's, the tail lock, the head lock, a consumer's. The places'
 * lock may be taken under any of the first four. No user code runs under any. */
#ifndef FILCH_POOL_STATE_H
#define FILCH_POOL_STATE_H

#include "runtime/lifecycle/default_runtime.h"
#include "runtime/platform/clock.h"
#include "runtime/pool/places.h"
#include "runtime/pool/queue.h"

/* Whether the queue needs another worker. Idle workers come to it one at a time, so that they form no convoy. */
typedef enum filch_demand {
  FILCH_NO_DEMAND, /* The queue was empty. A submitter that finds this value sets the demand. */
  FILCH_DEMAND,    /* It may hold a job. This ends an idle worker's wait. */
  FILCH_ANSWERED   /* A thread is on its way to the queue, and will set one of the others when it has looked. */
} filch_demand;

/* Fields are grouped by who writes them. */
struct filch_pool {
  alignas(FILCH_CACHE_LINE) _Atomic filch_demand demand;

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
  /* Held by callers that will touch the pool again, though they have no lock and no job. Destroying waits for the
   * threads. A fiber may need the destroyer's thread or place, so it only keeps the memory, as the creator does. */
  _Atomic uint32_t thread_references, memory_references;

  /* Under the head lock. */
  alignas(FILCH_CACHE_LINE) filch_list runners; /* The active ones, except the workers'. */
  filch_wait_queue idle_waiters, submitters;
  bool is_room_wanted;
  uint32_t room_wanted_at; /* A blocked submitter is notified when this many jobs have left the queue. */
  size_t blocked;
  filch_tally tally;

  alignas(FILCH_CACHE_LINE) _Atomic size_t active_runners; /* Rises only under the head lock. */

  filch_join_point join_point; /* Of the jobs that a profile has measured. */
};

/* The flags that end an idle worker's wait are sequentially consistent, as filch_wait requires. */
static inline bool filch_is_set(const _Atomic bool *flag) { return atomic_load_explicit(flag, memory_order_seq_cst); }

static inline filch_demand filch_pool_demand(const filch_pool *pool) {
  return atomic_load_explicit(&pool->demand, memory_order_seq_cst);
}

static inline bool filch_pool_has_demand(const filch_pool *pool) { return filch_pool_demand(pool) == FILCH_DEMAND; }

/* Returns the time. */
static inline int64_t filch_spin_until(int64_t end_ns) {
  int64_t now_ns = filch_clock_ns();
  for (; now_ns < end_ns; now_ns = filch_clock_ns()) filch_cpu_relax();
  return now_ns;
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
  return atomic_load_explicit(&pool->active_runners, memory_order_acquire) == 0 &&
         filch_queue_length(&pool->queue) == 0;
}

/* Before taking a lock, or under one. The pool is not freed until the reference is released. */
static inline void filch_pool_retain(filch_pool *pool) {
  atomic_fetch_add_explicit(filch_suspendable_fiber() != NULL ? &pool->memory_references : &pool->thread_references, 1,
                            memory_order_relaxed);
}

/* Under no lock. It may free the pool. */
void filch_pool_release(filch_pool *pool);

#endif
