/* Lists the waits for a fiber's future that occur in stolen work, or in jobs that descend from it. A fiber's sync that
 * has nothing to steal uses the list to find the fibers that its stolen work needs (syncs.h). All of it is under the
 * set's lock.
 *
 * Code that waits in this way lends its place (pool/lending.h). If the last fiber of its chain has ever waited at a
 * channel, it may need any other fiber, while syncs hold every other place. So one waiter's loan becomes the *common
 * loan*, under which any fiber may run that has never spawned. One that has might sync there, and keep the place from
 * the very work that it waits for.
 *
 * Even so a fiber may keep the place, by blocking on a lock that is held across one of those syncs. So sharing is a
 * last resort: a pool's first common loan begins only after the waiter's worker has been busy for
 * FILCH_LAST_RESORT_NS. Later ones begin at once, so that a program which needs them is delayed only once.
 *
 * The needed fiber may still be queued, because the waiter's worker stole instead of taking it. So a waiter that shares
 * also starts the fibers that were queued before that steal. Later ones wait for a free worker, as jobs do: one of them
 * might hold its thread, and so the place, until the waiter has finished. */
#ifndef FILCH_FIBER_STOLEN_WAITS_H
#define FILCH_FIBER_STOLEN_WAITS_H

#include "runtime/fiber/state.h"
#include "runtime/scheduler/search.h"

/* It lives on the stack of the code that waits. */
typedef struct filch_stolen_wait {
  filch_link link;
  const filch_scope *scope; /* Null if the wait has not begun. The other calls then do nothing. */
  filch_future *future;
  filch_loan shared_loan;
} filch_stolen_wait;

/* A fiber's sync that has found nothing to steal. It lives on that fiber's stack. */
typedef struct filch_idle_sync {
  filch_link link;
  filch_fiber *fiber;
  const filch_wait *wait;
  bool has_changed; /* Whether the waits in its stolen work have changed since it last looked at them. */
} filch_idle_sync;

void filch_stolen_wait_begin(filch_fiber_set *set, filch_stolen_wait *wait, filch_future *future);
void filch_stolen_wait_end(filch_fiber_set *set, const filch_stolen_wait *wait);

/* Wakes the idle syncs that depend on the wait. Call it after beginning, and after each change in the future's chain.
 */
void filch_stolen_wait_note_change(const filch_fiber_set *set, const filch_stolen_wait *wait);

/* Offers this loan as the common one, or with FILCH_NO_LOAN withdraws it. The oldest wait's offer counts. It may also
 * be called after the wait's end. */
void filch_stolen_wait_share(filch_fiber_set *set, filch_stolen_wait *wait, filch_loan loan);

#endif
