/* Notes what the code in each place is waiting for, so that a waiter can tell whether any worker will come free
 * (fiber/stalls.h). A place stops waiting as soon as its wait is over, even if its thread has not run since. */
#ifndef FILCH_POOL_PLACE_WAITS_H
#define FILCH_POOL_PLACE_WAITS_H

#include "runtime/pool/places.h"

/* The place that the running worker or fiber has, or null. */
filch_pool_worker *filch_own_place(void);

/* For code that keeps the place while it waits, lent or not. Returns the future of the wait that this one is inside, or
 * null. The caller must put that back, while it has the place and before it releases its own future. */
const filch_future *filch_place_swap_awaited(filch_pool_worker *place, const filch_future *future);

/* The next two are under the fibers' lock, and are only hints. */

/* Whether each place's innermost future is pending, or its code sleeps in a sync. */
bool filch_places_are_all_waiting(const filch_pool *pool);

/* Over the workers' threads that have their places, and are not waiting. It measures them under the places' lock. */
typedef int64_t (*filch_thread_measure)(const filch_thread *thread);
int64_t filch_places_sum(filch_pool *pool, filch_thread_measure measure);

#endif
