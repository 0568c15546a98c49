/* Making carriers, and starting and ending their threads. */
#ifndef FILCH_FIBER_CARRIER_THREADS_H
#define FILCH_FIBER_CARRIER_THREADS_H

#include "runtime/fiber/state.h"

/* Makes the set's carriers, and starts the first, which never retires. The others start when they get a fiber. */
filch_status filch_carriers_start(filch_fiber_set *set);

/* Joins their threads, also after a failed start. The set has no fibers left, and never will have. */
void filch_carriers_stop(filch_fiber_set *set);
void filch_carriers_free(filch_fiber_set *set);

/* Under the set's lock. Adds a carrier that prefers this place. Null if there is no memory. */
filch_carrier *filch_carrier_add(filch_fiber_set *set, filch_pool_worker *preferred, uint32_t tier);

/* Under the set's lock. Starts the carrier's thread, unless it has one. */
filch_status filch_carrier_ensure_thread(filch_carrier *carrier);

#endif
