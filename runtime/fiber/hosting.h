/* In a pool of one place, a job that blocks holds up every fiber anyway. So its carrier needs no thread: the worker
 * *hosts* it, which saves two changes of thread whenever the place passes between jobs and fibers. */
#ifndef FILCH_FIBER_HOSTING_H
#define FILCH_FIBER_HOSTING_H

#include "runtime/fiber/state.h"

/* The pool's `host_turn` hook. See fiber_hooks.h. */
bool filch_host_turn(filch_pool *pool);

/* Between these two, a job or task on the worker's own stack is the carrier's holder, and the carrier is granted no
 * place. They nest. The first returns a record that stands for that code wherever a holder is a fiber. */
filch_fiber *filch_host_begin_hold(filch_fiber_set *set);
void filch_host_end_hold(filch_fiber_set *set);

/* For that holder. Runs a fiber that it has taken from among the ready ones, until that suspends or ends. */
void filch_host_run(filch_fiber *fiber);

#endif
