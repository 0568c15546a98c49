#include "runtime/fiber/syncs.h"

#include "runtime/fiber/carrier.h"
#include "runtime/fiber/fiber.h"
#include "runtime/fiber/future_waits.h"
#include "runtime/scheduler/observer.h"
#include "runtime/scheduler/sleep.h"

/* It is listed, and under the set's lock, for as long as it stays out of the scheduler's search. */
typedef struct idle_sync {
  filch_link link;
  filch_fiber *fiber;
  const filch_wait *wait;
  bool has_changed; /* A wait in its stolen work has, since it last looked. */
} idle_sync;

/* ---- The stolen work's side ---- */

void filch_stolen_wait_begin(filch_fiber_set *set, filch_stolen_wait *wait, filch_future *future) {
  const filch_member *const thief = filch_self.is_stolen ? filch_own_member(set->pool) : NULL;
  *wait = (filch_stolen_wait){.scope = thief != NULL ? filch_own_scope(thief) : NULL, .future = future};
  if (wait->scope != NULL) filch_list_append(&set->stolen_waits, &wait->link);
}

void filch_stolen_wait_note_change(const filch_fiber_set *set, const filch_stolen_wait *wait) {
  for (filch_link *link = wait->scope != NULL ? set->syncs.first : NULL; link != NULL; link = link->next) {
    idle_sync *const sync = FILCH_ELEMENT_OF(link, idle_sync);
    if (!filch_wait_admits(sync->wait, wait->scope)) continue;
    if (sync->fiber->held_for == wait->future) sync->fiber->held_for = NULL; /* The future may be about to go. */
    sync->has_changed = true;
    (void)filch_fiber_unpark(sync->fiber);
  }
}

void filch_stolen_wait_end(filch_fiber_set *set, const filch_stolen_wait *wait) {
  filch_stolen_wait_note_change(set, wait);
  if (wait->scope != NULL) filch_list_remove(&set->stolen_waits, &wait->link);
}

/* ---- The sync's side ---- */

/* Under the set's lock. Takes a ready fiber of the sync's carrier that its stolen work needs. If there is none, the
 * sync stays the holder for the last of the waits. One is enough for other holders to follow, since all of them must
 * end. */
static filch_fiber *take_needed_fiber(idle_sync *self) {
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

static void run(filch_fiber *holder, filch_fiber *fiber) {
  const bool was_working = filch_pause_work();
  if (filch_is_observed()) filch_observer.activity(FILCH_BUSY);
  filch_fiber_run_nested(holder, fiber);
  if (filch_is_observed()) filch_observer.activity(FILCH_SEARCHING);
  filch_resume_work(was_working);
}

bool filch_sync_sleep(const filch_wait *wait, bool may_help, bool *owes_notification) {
  filch_fiber *const self = (filch_fiber *)filch_outermost_runner();
  filch_fiber_set *const set = self->set;
  idle_sync sync = {.fiber = self, .wait = wait, .has_changed = true};
  filch_lock_acquire(&set->lock);
  filch_fiber *const outer_holder = filch_carrier_holder(self->carrier);
  filch_future *const outer_future = self->held_for;
  filch_list_append(&set->syncs, &sync.link);
  filch_fiber *needed = NULL;
  for (bool is_unparked = true; is_unparked;) {
    needed = take_needed_fiber(&sync);
    filch_lock_release(&set->lock);
    if (needed != NULL && *owes_notification) { /* The fiber may run for long. */
      filch_notify(set->pool->runtime, filch_own_scope(filch_self.stand_in));
      *owes_notification = false;
    }
    if (needed != NULL) run(self, needed);
    if (filch_pool_is_inherited(set->pool)) return true;
    is_unparked = needed == NULL && filch_fiber_park_joining(self, wait, may_help, owes_notification);
    filch_lock_acquire(&set->lock);
  }
  filch_list_remove(&set->syncs, &sync.link);
  self->held_for = outer_future;
  filch_carrier_set_holder(self->carrier, outer_holder);
  filch_lock_release(&set->lock);
  return needed != NULL;
}
