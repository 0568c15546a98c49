/* A fiber's waits for futures. Fibers that wait for each other, with no deadline, form chains. See helping.h. */
#ifndef FILCH_FIBER_FUTURE_WAITS_H
#define FILCH_FIBER_FUTURE_WAITS_H

#include "runtime/fiber/state.h"

/* For a fiber. FILCH_OK once the future is ready, or else FILCH_TIMED_OUT or FILCH_INTERRUPTED. */
filch_status filch_fiber_await(filch_fiber *self, filch_future *future, filch_deadline deadline);

/* Under the set's lock. The last fiber of the chain that starts with this one, which is where helpers wait. `*future`
 * becomes the chain's last future, if the chain has any. */
filch_fiber *filch_end_of_chain(filch_fiber *fiber, filch_future **future);

/* Under the set's lock. Offers the loan, or none, to each fiber of the chain that starts at this future. Not only the
 * last may need it, since any of them can be interrupted. */
void filch_offer_to_chain(const filch_fiber_set *set, const filch_future *future, filch_loan loan);

/* Under the set's lock. Takes a ready fiber of the holder's carrier on which the holder depends, if there is one.
 *
 * If the chain ends on a carrier that is held too, it also depends on that holder's chain. When that leads back here,
 * the two would wait for each other. Either of them may be the one that can go on, so after a change in its own chain
 * a holder wakes those that it passes. */
filch_fiber *filch_take_needed_fiber(const filch_fiber *holder, bool has_changed);

/* For a fiber that is about to wait at a channel. Tells its helpers, the first time. See stolen_waits.h. */
void filch_fiber_note_channel_wait(filch_fiber *self);

/* The pool's `end` hook. See fiber_hooks.h. */
void filch_fiber_end(filch_fiber *fiber, filch_future *future);

#endif
