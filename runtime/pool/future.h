/* The pool's side of a future. */
#ifndef FILCH_POOL_FUTURE_H
#define FILCH_POOL_FUTURE_H

#include "runtime/pool/runner.h"
#include "runtime/pool/wait_queue.h"

struct filch_future {
  _Atomic bool is_ready;       /* Set under the lock. */
  bool is_held;                /* False if the pool made it only for a fiber. Constant. */
  _Atomic uint32_t references; /* The user's, and the job's until it ends. */
  uint32_t tier;               /* Constant. See tier.h. */
  filch_status outcome;        /* Written once, before the future is ready, like the next. */
  int error;
  filch_join_point join_point; /* Its job, if a profile measured that. */

  filch_lock lock;
  struct filch_listener *listeners; /* Under the lock, like the next. Newest first. */
  filch_wait_queue waiters;
  filch_pool *pool; /* Alive while the lock is held and the future is not ready. */
  uint64_t fork_generation;
  filch_fiber *fiber; /* For a fiber's job, until that ends. Cleared under both this lock and the fibers' lock. */

  /* Where the job was queued. It is still there unless the ring is null, or its head has passed the index. */
  struct filch_priority_ring *ring;
  uint64_t index;
};

/* Null for a plain job. The caller has the job, or holds the lock of the queue that it is in. */
static inline filch_fiber *filch_fiber_of(const filch_entry *entry) {
  return entry->future != NULL ? entry->future->fiber : NULL;
}

/* Nothing can wait for a job that has no future. */
static inline uint32_t filch_tier_of(const filch_entry *entry) {
  return entry->future != NULL ? entry->future->tier : 0;
}

/* Null if there is no memory. A future whose job is refused is simply freed. */
filch_future *filch_future_create(filch_pool *pool, filch_fiber *fiber, bool is_held);

/* If so, also gives the filch_ring_progress() of the job's ring. The pool must be alive. */
bool filch_future_is_queued(const filch_future *future, uint64_t *progress);

/* Gives the future's job to a new runner, out of turn. False if the job is not in the queue. The pool must be alive. */
bool filch_future_take_job(filch_future *future, filch_status fate, filch_runner *runner);

/* The same for a fiber that was queued no later than `latest_ns`, wherever it is in the queue. */
bool filch_take_early_fiber(filch_pool *pool, int64_t latest_ns, filch_runner *runner);

/* FILCH_OK once the future is ready, or else FILCH_TIMED_OUT or FILCH_INTERRUPTED. */
filch_status filch_future_sleep(filch_future *future, filch_deadline deadline, bool is_interruptible);

/* Makes the future of the runner's job ready, calls its listeners, and drops the job's reference. */
void filch_future_resolve(const filch_runner *runner, int error);

#endif
