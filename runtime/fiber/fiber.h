/* Running, suspending and waking one fiber. */
#ifndef FILCH_FIBER_FIBER_H
#define FILCH_FIBER_FIBER_H

#include "runtime/fiber/state.h"
#include "runtime/scheduler/search.h"

/* On its carrier's own stack. Runs the fiber and its successors, until one of them switches back. Returns that one if
 * it has ended, and otherwise null. */
filch_fiber *filch_fiber_resume(filch_fiber *fiber);

/* For a fiber that runs on its carrier. Pairs with filch_places_has_idle(). */
static inline void filch_fiber_set_place_busy(const filch_fiber *self, bool is_busy) {
  atomic_store_explicit(self->runner.is_place_busy, is_busy, memory_order_release);
}

/* Suspends the running fiber, or blocks its thread if it cannot suspend. Returns after an unpark, at the deadline, or
 * for no reason. An incidental suspension closes the carrier: see assignment.h. */
void filch_fiber_park(filch_fiber *self, filch_deadline deadline, bool is_incidental);

/* The same, but it always blocks the thread. */
void filch_fiber_park_blocking(filch_fiber *self, filch_deadline deadline);

/* filch_joiner_sleep() for a fiber's sync, which an unpark ends too. Returns whether there was one. */
bool filch_fiber_park_joining(filch_fiber *self, const filch_wait *wait, bool may_help, bool *owes_notification);

/* On the holder's stack. Runs a fiber of the same carrier, which has been taken from among the ready ones, until that
 * suspends or ends. */
void filch_fiber_run_nested(filch_fiber *holder, filch_fiber *fiber);

/* From any thread, which must keep the fiber's pool alive meanwhile. Returns whether the fiber will run at once. */
bool filch_fiber_unpark(filch_fiber *fiber);

/* Yields if the fiber has kept others waiting for a whole time slice. */
void filch_fiber_yield_if_due(filch_fiber *self);

void filch_fiber_interrupt(filch_fiber *fiber);

/* False in its future's callbacks, since those are not what was cancelled. */
bool filch_fiber_is_interrupted(const filch_fiber *fiber);

#endif
