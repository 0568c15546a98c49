/* The pool's side of a future. */
#ifndef FILCH_POOL_FUTURE_H
#define FILCH_POOL_FUTURE_H

#include <filch/pool.h>

#include "runtime/observe/strand.h"
#include "runtime/platform/lock.h"
#include "runtime/pool/fiber_hooks.h"

struct filch_future {
  _Atomic uint32_t state;      /* A futex. It becomes ready under the lock. */
  _Atomic uint32_t references; /* The user's, and the job's until it ends. */
  filch_status outcome;        /* Written once, before it is ready, like the next. */
  int error;
  filch_join_point join_point; /* Its job, if a profile measured that. */

  filch_lock lock;                  /* Comes before the pool's locks. */
  struct filch_listener *listeners; /* Under the lock. Newest first. */
  filch_pool *pool;                 /* Alive while the lock is held and the future is not ready. */
  uint64_t fork_generation;
  filch_fiber *fiber; /* For a fiber's job, until that ends. Cleared under the lock. */
  filch_wait_queue fibers_waiting;
  bool is_held; /* False if the pool made it only for a fiber. */

  struct filch_priority_ring *ring; /* Where the job is queued, or null. Under the head lock once it is there. */
  uint64_t index;
};

/* Null if there is no memory. One whose job is refused is simply freed. */
filch_future *filch_future_create(filch_pool *pool, filch_fiber *fiber, bool is_held);

bool filch_future_is_ready(const filch_future *future);

/* Wakes its waiters, calls its listeners, and drops the job's reference. */
void filch_future_resolve(filch_future *future, filch_status outcome, int error);

#endif
