/* Submitters that wait for room. They stand in a line, and only the first watches the queue. */
#ifndef FILCH_POOL_BACKPRESSURE_H
#define FILCH_POOL_BACKPRESSURE_H

#include "runtime/pool/state.h"

/* For a visitor. Calls `attempt` whenever there may be room or the pool has shut down, and at the deadline, until that
 * returns something other than FILCH_PENDING. Returns that, or FILCH_TIMED_OUT. */
filch_status filch_wait_for_room(filch_pool *pool, filch_deadline deadline, filch_status (*attempt)(void *context),
                                 void *context);

/* Under the head lock. Returns the futex to wake after the unlock, or null if nobody is blocked. */
_Atomic uint32_t *filch_notify_submitter(filch_pool *pool);

#endif
