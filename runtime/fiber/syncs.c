#include "runtime/fiber/syncs.h"

#include "runtime/fiber/carrier.h"
#include "runtime/fiber/fiber.h"
#include "runtime/fiber/future_waits.h"
#include "runtime/fiber/helping.h"
#include "runtime/fiber/stolen_waits.h"
#include "runtime/pool/future.h"
#include "runtime/scheduler/observer.h"
#include "runtime/scheduler/sleep.h"

/* Under the set's lock. Takes a ready fiber of the sync's carrier that its stolen work needs. If there is none, the
 * sync is left holding its carrier for the last wait that it looked at. Other holders then follow only that wait's
 * chain, and come to the other chains when it has ended. */
static filch_fiber *take_needed_fiber(filch_idle_sync *self) {
  filch_fiber *const holder = self->fiber;
  filch_fiber *needed = NULL;
  for (filch_link *link = holder->set->stolen_waits.first; link != NULL && needed == NULL; link = link->next) {
    const filch_stolen_wait *const wait = FILCH_ELEMENT_OF(link, filch_stolen_wait);
    if (!filch_wait_admits(self->wait, wait->scope)) continue;
    holder->held_for = wait->future;
    filch_carrier_set_holder(holder->carrier, holder);
    needed = filch_take_needed_fiber(holder, self->has_changed);
  }
  self->has_changed = false;
  return needed;
}

/* Under the set's lock. A future that the sync's stolen work still waits for, with a new reference; or null. */
static filch_future *retain_awaited(const filch_idle_sync *self) {
  for (filch_link *link = self->fiber->set->stolen_waits.first; link != NULL; link = link->next) {
    const filch_stolen_wait *const wait = FILCH_ELEMENT_OF(link, filch_stolen_wait);
    if (wait->future->fiber == NULL || !filch_wait_admits(self->wait, wait->scope)) continue;
    atomic_fetch_add_explicit(&wait->future->references, 1, memory_order_relaxed);
    return wait->future;
  }
  return NULL;
}

/* Runs the fiber; or if that is null, waits for the future and releases it. */
static void run_or_await(filch_fiber *holder, filch_fiber *fiber, filch_future *future) {
  const bool was_working = filch_pause_work();
  if (filch_is_observed()) filch_observer.activity(FILCH_BUSY);
  if (fiber != NULL) {
    filch_fiber_run_nested(holder, fiber);
  } else {
    filch_fiber_help_from_sync(holder, future);
    filch_future_release(future);
  }
  if (filch_is_observed()) filch_observer.activity(FILCH_SEARCHING);
  filch_resume_work(was_working);
}

bool filch_sync_sleep(const filch_wait *wait, bool may_help, bool *owes_notification) {
  filch_fiber *const self = (filch_fiber *)filch_outermost_runner();
  filch_fiber_set *const set = self->set;
  /* The lender may need its place to run a fiber for this sync. So the sync lends it on, and stops stealing meanwhile.
   */
  const bool is_place_lent = filch_place_loans(self->carrier->place) > 0;
  filch_idle_sync sync = {.fiber = self, .wait = wait, .has_changed = true};
  filch_lock_acquire(&set->lock);
  filch_fiber *const outer_holder = filch_carrier_holder(self->carrier);
  filch_future *const outer_future = self->held_for;
  filch_list_append(&set->syncs, &sync.link);
  filch_fiber *needed = NULL;
  filch_future *awaited = NULL;
  for (bool is_unparked = true; is_unparked;) {
    needed = is_place_lent ? NULL : take_needed_fiber(&sync);
    awaited = is_place_lent ? retain_awaited(&sync) : NULL;
    if (needed != NULL || awaited != NULL) break;
    self->carrier->place->syncing_stand_in = filch_self.stand_in;
    filch_lock_release(&set->lock);
    is_unparked = filch_fiber_park_joining(self, wait, may_help, owes_notification);
    filch_lock_acquire(&set->lock);
    self->carrier->place->syncing_stand_in = NULL;
  }
  filch_list_remove(&set->syncs, &sync.link);
  self->held_for = outer_future;
  filch_carrier_set_holder(self->carrier, needed != NULL ? self : outer_holder);
  filch_lock_release(&set->lock);
  if (needed == NULL && awaited == NULL) return false;

  /* The sync will not search for a long while, so another thread must. */
  if (*owes_notification) filch_notify(set->pool->runtime, filch_own_scope(filch_self.stand_in));
  *owes_notification = false;
  run_or_await(self, needed, awaited);
  if (filch_pool_is_inherited(set->pool)) return true;
  filch_lock_acquire(&set->lock);
  filch_carrier_set_holder(self->carrier, outer_holder);
  filch_lock_release(&set->lock);
  return true;
}
