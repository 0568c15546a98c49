/* The limit on live fibers, and the reuse of fibers and their stacks. */
#ifndef FILCH_FIBER_FIBER_CACHE_H
#define FILCH_FIBER_FIBER_CACHE_H

#include "runtime/fiber/state.h"

/* Counts one more fiber as live, and gives it with its stack. */
filch_status filch_fiber_cache_take(filch_fiber_set *set, bool may_wait, filch_deadline deadline, filch_fiber **fiber);

/* Under the set's lock. One fiber fewer is live, though it may not have left its stack yet. */
filch_wakeup filch_fiber_cache_uncount(filch_fiber_set *set);

/* Keeps the fiber and its stack for another job. */
void filch_fiber_cache_return(filch_fiber *fiber);

void filch_fiber_cache_unpark_all(filch_fiber_set *set);

void filch_fiber_cache_destroy(filch_fiber_set *set);

#endif
