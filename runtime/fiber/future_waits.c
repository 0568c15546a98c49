#include "runtime/fiber/future_waits.h"

#include "runtime/fiber/carrier.h"
#include "runtime/fiber/fiber.h"
#include "runtime/fiber/fiber_cache.h"
#include "runtime/pool/future.h"

/* The counts stop a cycle of waits. */
filch_fiber *filch_end_of_chain(filch_fiber *fiber, filch_future **future) {
  for (size_t left = fiber->set->live; fiber->awaited != NULL && left > 0; left--) {
    *future = fiber->awaited;
    if ((*future)->fiber == NULL) break;
    fiber = (*future)->fiber;
  }
  return fiber;
}

void filch_offer_to_chain(const filch_fiber_set *set, const filch_future *future, filch_loan loan) {
  for (size_t left = set->live; future != NULL && future->fiber != NULL && left > 0; left--) {
    filch_carrier_offer_loan(future->fiber, loan);
    future = future->fiber->awaited;
  }
}

filch_fiber *filch_take_needed_fiber(const filch_fiber *holder, bool has_changed) {
  filch_carrier *const own = holder->carrier;
  const filch_fiber *passed = holder;
  filch_fiber *fiber = holder->held_for->fiber;
  for (size_t left = own->set->live; fiber != NULL && left > 0; left--) {
    const filch_carrier *const carrier = filch_published_carrier(fiber);
    if (carrier == own && filch_carrier_take_if_ready(own, fiber)) return fiber;
    fiber = fiber->awaited != NULL ? fiber->awaited->fiber : NULL;
    if (fiber != NULL || carrier == NULL || carrier == own) continue;
    filch_fiber *const other = filch_carrier_holder(carrier);
    if (other == NULL || other == passed || other->held_for == NULL) break;
    if (has_changed) (void)filch_fiber_unpark(other);
    passed = other;
    fiber = other->held_for->fiber;
  }
  return NULL;
}

/* The chains through this fiber get a new end, so their helpers must look again, and renew their offers. */
static void set_awaited(filch_fiber *self, filch_future *future) {
  filch_lock_acquire(&self->set->lock);
  filch_fiber *const last = filch_end_of_chain(self, &(filch_future *){NULL});
  filch_offer_to_chain(self->set, self->awaited, FILCH_NO_LOAN);
  self->awaited = future;
  filch_unlock_and_wake(&self->set->lock, filch_wait_queue_notify_all(&last->helpers));
}

static filch_status sleep_in_chain(filch_fiber *self, filch_future *future, bool is_interruptible) {
  const bool suspends = filch_suspendable_fiber() != NULL;
  /* The helpers that this wakes must count the fiber's place as free for the awaited job. */
  if (suspends) filch_fiber_set_place_busy(self, false);
  set_awaited(self, future);
  const filch_status status = filch_future_sleep(future, FILCH_NO_DEADLINE, is_interruptible);
  if (suspends) filch_fiber_set_place_busy(self, true);
  set_awaited(self, NULL);
  return status;
}

filch_status filch_fiber_await(filch_fiber *self, filch_future *future, filch_deadline deadline) {
  const bool is_interruptible = !self->was_interrupted_at_future;
  const filch_status status = deadline == FILCH_NO_DEADLINE && future->pool == self->set->pool
                                  ? sleep_in_chain(self, future, is_interruptible)
                                  : filch_future_sleep(future, deadline, is_interruptible);
  self->was_interrupted_at_future |= status == FILCH_INTERRUPTED;
  return status;
}

void filch_fiber_note_channel_wait(filch_fiber *self) {
  if (atomic_load_explicit(&self->has_waited_at_channel, memory_order_relaxed)) return;
  atomic_store_explicit(&self->has_waited_at_channel, true, memory_order_seq_cst); /* Pairs with the offer of a loan. */
  if (!filch_carrier_has_loan(self)) return;
  filch_lock_acquire(&self->set->lock);
  filch_unlock_and_wake(&self->set->lock, filch_wait_queue_notify_all(&self->helpers));
}

void filch_fiber_end(filch_fiber *fiber, filch_future *future) {
  filch_fiber_set *const set = fiber->set;
  fiber->has_returned = true;
  filch_lock_acquire(&set->lock);
  filch_carrier_offer_loan(fiber, FILCH_NO_LOAN);
  filch_lock_acquire(&future->lock);
  future->fiber = NULL;
  filch_lock_release(&future->lock);
  const filch_wakeup starter = filch_fiber_cache_uncount(set);
  filch_unlock_and_wake(&set->lock, filch_wait_queue_notify_all(&fiber->helpers));
  filch_wake(starter);
  if (!fiber->has_begun) filch_fiber_cache_return(fiber); /* Otherwise it is still on its stack. */
}
