/* A fiber that is suspended with spawns outstanding has given up its place. Those tasks may wait for what it does next,
 * as a consumer does for its producer. So the last place that could run the fiber *spares* them and their descendants:
 * it does not steal them. But a fiber that waits at a channel or for a future may need them to run first, and is not
 * spared. */
#ifndef FILCH_POOL_LAST_PLACE_H
#define FILCH_POOL_LAST_PLACE_H

#include "runtime/scheduler/state.h"

/* The scheduler's `must_spare`. */
bool filch_last_place_must_spare(const filch_member *idle_worker, const filch_member *victim);

#endif
