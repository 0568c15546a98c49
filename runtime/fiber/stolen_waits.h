/* The waits for fibers' futures in stolen work and in the jobs that it starts, and the idle syncs that depend on them.
 * See syncs.h. All of it is under the set's lock.
 *
 * An awaited fiber that waits at a channel may need any other fiber, while the syncs above the stolen work hold every
 * other place. So one such lender's loan is the *common loan*, under which any fiber may run that has never spawned. A
 * fiber that has might sync there, and keep the place from the very work that it waits for.
 *
 * Even so a fiber may keep the place, by blocking on a lock that is held across one of those syncs. So sharing is a
 * last resort: a pool's first common loan begins only after a wait has lasted for FILCH_SHARING_DELAY_NS. Later ones
 * begin at once, so that a program which needs them is delayed only once. */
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

/* Lets this loan be the common one, or with FILCH_NO_LOAN withdraws it. The wait may have ended. */
void filch_stolen_wait_share(filch_fiber_set *set, filch_stolen_wait *wait, filch_loan loan);

#endif
