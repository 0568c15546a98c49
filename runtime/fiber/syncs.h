/* A fiber's sync, loop's join or group's wait holds its carrier until the stolen work has ended. That work may wait for
 * a fiber of the same carrier. So a sync that has nothing left to steal becomes the carrier's holder (helping.h), on
 * behalf of the waits in its stolen work. It runs only the fibers that those depend on, so its locks survive. */
#ifndef FILCH_FIBER_SYNCS_H
#define FILCH_FIBER_SYNCS_H

#include "runtime/fiber/state.h"
#include "runtime/scheduler/search.h"

/* A wait for a fiber's future. It lives on the stack of the code that waits. */
typedef struct filch_stolen_wait {
  filch_link link;
  const filch_scope *scope; /* Null if the code is no stolen work. Each call below then does nothing. */
  filch_future *future;
} filch_stolen_wait;

/* Under the set's lock. The second must follow the first, and each change in the future's chain. */
void filch_stolen_wait_begin(filch_fiber_set *set, filch_stolen_wait *wait, filch_future *future);
void filch_stolen_wait_note_change(const filch_fiber_set *set, const filch_stolen_wait *wait);
void filch_stolen_wait_end(filch_fiber_set *set, const filch_stolen_wait *wait);

/* The scheduler's `sleep` hook for stand-ins. Returns whether it ran a fiber. */
bool filch_sync_sleep(const filch_wait *wait, bool may_help, bool *owes_notification);

#endif
