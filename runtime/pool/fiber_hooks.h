/* All that a pool knows of fibers. It calls them through pointers, so that a program without fibers links none. */
#ifndef FILCH_POOL_FIBER_HOOKS_H
#define FILCH_POOL_FIBER_HOOKS_H

#include <filch/pool.h>
#include <stdatomic.h>

#include "runtime/scheduler/locals.h"

typedef struct filch_fiber filch_fiber;
struct filch_borrower;
struct filch_pool_worker;

typedef struct filch_fiber_hooks {
  /* ---- For wait queues. fiber/fiber.h describes these. ---- */
  void (*park)(filch_fiber *self, filch_deadline deadline, bool is_incidental);
  bool (*unpark)(filch_fiber *fiber);
  bool (*is_interrupted)(const filch_fiber *fiber);
  const void *(*thread_of)(const filch_fiber *fiber);
  bool (*has_loan)(const filch_fiber *fiber); /* A fiber is unparked when it gets one. */
  void (*yield_if_due)(filch_fiber *self);

  /* ---- A fiber's job ---- */

  /* Takes over the job that the worker has just taken. Returns the thread that needs the worker's place for it,
   * or null if the fiber has gone to a thread that has a place already. */
  struct filch_borrower *(*begin)(filch_fiber *fiber, struct filch_pool_worker *worker);
  /* On the worker's thread, which has granted its place to a hosted borrower. False in the child, if a fiber forked. */
  bool (*host_turn)(filch_pool *pool);
  /* The job has been run or dropped, and its future is about to be ready. */
  void (*end)(filch_fiber *fiber, filch_future *future);
  /* Under the future's lock. */
  void (*interrupt)(filch_fiber *fiber);

  /* ---- Waits for futures. See fiber/future_waits.h and fiber/helping.h. ---- */
  filch_status (*await)(filch_fiber *self, filch_future *future, filch_deadline deadline);
  bool (*help)(filch_future *future);

  /* ---- The pool's life ---- */
  void (*shut_down)(filch_pool *pool);
  void (*stop_threads)(filch_pool *pool);
  void (*free_fibers)(filch_pool *pool);
} filch_fiber_hooks;

/* Null until some pool is given fibers. It points to a constant, so any order of loading it will do. */
extern __attribute__((visibility("hidden"))) _Atomic(const filch_fiber_hooks *) filch_installed_fiber_hooks;

static inline const filch_fiber_hooks *filch_fibers(void) {
  return atomic_load_explicit(&filch_installed_fiber_hooks, memory_order_relaxed);
}

/* The fiber that the running code is part of. Null in a task that the fiber has stolen during a sync, and in the child
 * of a fork, where nothing could resume the fiber. */
static inline filch_fiber *filch_current_fiber(void) {
  return (filch_self.stands_for != NULL && !filch_self.is_stolen) || filch_self.is_fiber_inline ? filch_self.fiber
                                                                                                : NULL;
}

static inline bool filch_is_in_group_task(void) {
  return filch_self.group.group != NULL || filch_self.group.nesting != 0;
}

/* In a group's task, or in stolen work. */
static inline bool filch_is_in_task(void) { return filch_self.is_stolen || filch_is_in_group_task(); }

/* The fiber that a wait would suspend, or null. In a group's task a fiber blocks its thread instead, so that locks and
 * scratch memory survive the group's wait. It can still be interrupted there. */
static inline filch_fiber *filch_suspendable_fiber(void) {
  return filch_is_in_group_task() || filch_self.is_fiber_inline ? NULL : filch_current_fiber();
}

/* Ends each call that might have suspended a fiber, so that a fiber whose waits are always ready lets others run. */
static inline void filch_be_fair(void) {
  if (filch_suspendable_fiber() != NULL) filch_fibers()->yield_if_due(filch_self.fiber);
}

#endif
