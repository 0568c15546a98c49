/* Giving a fiber its carrier, when its job leaves the queue.
 *
 * A fiber that suspends amid parallel work will soon hold its thread in a sync, whose tasks may need any fiber that
 * begins meanwhile. So it *closes* its carrier to new fibers until it resumes. So does an *incidental* suspension, in a
 * submit or for fairness, which the program cannot plan for. To bound the number of threads, carriers count as open
 * while more of them are closed than the pool has places. */
#ifndef FILCH_FIBER_ASSIGNMENT_H
#define FILCH_FIBER_ASSIGNMENT_H

#include "runtime/fiber/state.h"

/* The pool's `begin` hook. See fiber_hooks.h. */
filch_borrower *filch_assign_from_worker(filch_fiber *fiber, filch_pool_worker *worker);

/* For a fiber whose job this active runner has taken out of turn. The runner is left without a job. A null
 * carrier leaves the choice open. */
void filch_assign_out_of_turn(filch_fiber *fiber, filch_runner *runner, filch_carrier *carrier);

/* For a carrier that holds a place. Takes the job at the head of the queue, as filch_queue_pop_fiber() does. Returns
 * the fiber if this carrier is to run it. */
filch_fiber *filch_assign_from_queue(filch_carrier *self, filch_fiber_filter accepts);

/* A filter for that: the pool's own code started the fiber. */
bool filch_is_from_inside(const filch_fiber *fiber);

/* On the carrier's thread. They nest. */
void filch_carrier_close(filch_carrier *self);
void filch_carrier_reopen(filch_carrier *self);

#endif
