/* A fiber's sync, loop's join or group's wait holds its carrier until the stolen work has ended. That work may wait for
 * a fiber of the same carrier. So a sync that has nothing left to steal becomes the carrier's holder (helping.h), on
 * behalf of the waits in its stolen work. It runs only the fibers that those depend on, so its locks survive. */
#ifndef FILCH_FIBER_SYNCS_H
#define FILCH_FIBER_SYNCS_H

#include "runtime/scheduler/search.h"

/* The scheduler's `sleep` hook for stand-ins. Returns whether it ran or awaited a fiber. */
bool filch_sync_sleep(const filch_wait *wait, bool may_help, bool *owes_notification);

#endif
