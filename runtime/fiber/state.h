/* What fibers are made of. Nothing here is freed before the pool's threads have ended, and every wait looks again when
 * it wakes. So a late notification, or a thief's stale pointer to a scope, does no harm. */
#ifndef FILCH_FIBER_STATE_H
#define FILCH_FIBER_STATE_H

#include "runtime/fiber/reactor.h"
#include "runtime/observe/check_unsynced.h"
#include "runtime/platform/context_switch.h"
#include "runtime/pool/fiber_hooks.h"
#include "runtime/pool/runner.h"

/* One worker's fibers. */
typedef struct filch_carrier {
  alignas(FILCH_CACHE_LINE) _Atomic(filch_fiber *) ready; /* Newest first. Anyone adds, and the worker takes all. */
  _Atomic uint32_t wake_word; /* A futex, for a worker that a plain job has lent. See carrier.c. */
  filch_cpu_context cpu_context;
} filch_carrier;

typedef struct filch_fiber_set {
  filch_pool *pool; /* Constant, like the next three. */
  size_t max_fibers, stack_size;
  filch_carrier *carriers; /* By worker index. */
  filch_reactor reactor;

  filch_lock lock; /* Guards the rest. */
  bool is_shut_down;
  size_t live, made, spare_count;
  struct filch_batch *batches; /* Every fiber, newest first. */
  filch_fiber *spare;
  filch_timer trim_timer;
  filch_wait_queue starters; /* Those that wait for a fiber to end. */
} filch_fiber_set;

struct filch_fiber {
  filch_runner runner;
  filch_fiber_set *set; /* Constant. */
  filch_fiber *next;    /* Among the ready, or the spare. */

  _Atomic uint32_t state; /* A futex. See carrier.c. */
  _Atomic bool is_cancelled;
  _Atomic(filch_member *) home; /* Null until it begins. */
  filch_timer timer;

  /* Its home's alone. */
  bool has_begun, has_returned, has_ended, was_interrupted_at_future;
  filch_cpu_context cpu_context;
  filch_locals locals; /* Its own while it is suspended, and its worker's while it runs; like the next. */
  filch_scope *scope;
  filch_scope root_scope;
  filch_unsynced_list unsynced_list;
};

/* The fiber whose stack this is, or null. Also null in the child of a fork, where nothing could resume it. */
filch_fiber *filch_current_fiber(void);

/* Never in its future's callbacks, which are not the ones that were cancelled. */
static inline bool filch_fiber_is_interrupted(const filch_fiber *fiber) {
  if (fiber->has_returned) return false;
  /* Pairs with cancelling, which a notification follows. */
  return atomic_load_explicit(&fiber->is_cancelled, memory_order_acquire) || filch_pool_should_stop(fiber->set->pool);
}

/* Returns after a notification, at the deadline, or for no reason. */
void filch_fiber_park(filch_fiber *self, filch_deadline deadline);

/* From any thread, which must keep the fiber's pool alive meanwhile. */
void filch_fiber_notify(filch_fiber *fiber);

/* Takes the runner's job, and runs it or mails it to a worker with fewer fibers. */
void filch_fiber_begin(filch_fiber *fiber, filch_runner *runner);

void filch_carrier_serve(filch_carrier *carrier);

/* On its worker's own stack: runs the fibers that are ready, and sleeps until the carrier is rung or another is. */
void filch_carrier_serve_and_rest(filch_carrier *carrier);
void filch_carrier_wake(filch_carrier *carrier);

/* Hooks of the pool's. See fiber_hooks.h. */
filch_wait_mode filch_fiber_wait_mode(const filch_pool *pool);
void filch_fiber_run_in_place(filch_runner *runner);

#endif
