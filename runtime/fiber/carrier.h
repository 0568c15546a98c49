/* Carriers: the threads that run fibers. */
#ifndef FILCH_FIBER_CARRIER_H
#define FILCH_FIBER_CARRIER_H

#include "runtime/fiber/state.h"

/* A carrier's own locals. No user code runs on its stack. */
#define FILCH_CARRIER_LOCALS ((filch_locals){.strand.is_paused = true})

/* For a new carrier, which is idle. */
void filch_carrier_init_inbox(filch_carrier *carrier);

/* On the carrier's thread. Runs fibers in the place for a turn, and gives it back. False in the child, if one forked.
 */
bool filch_carrier_use_place(filch_carrier *self, filch_pool_worker *place);

static inline uint32_t filch_carrier_fiber_count(const filch_carrier *carrier) {
  return atomic_load_explicit(&carrier->fiber_count, memory_order_relaxed);
}

/* A hint that the carrier has no fiber to run. */
bool filch_carrier_is_idle(const filch_carrier *carrier);

/* From any thread. Returns whether the fiber will run at once. */
bool filch_carrier_make_ready(filch_fiber *fiber);

/* The same, but the caller must see that the carrier has a place. */
void filch_carrier_post(filch_fiber *fiber);

/* Under the set's lock. Lets the fiber run under this loan, instead of any other. FILCH_NO_LOAN withdraws the offer. */
void filch_carrier_offer_loan(filch_fiber *fiber, filch_loan loan);

bool filch_carrier_has_loan(const filch_fiber *fiber);

/* Under the set's lock. Has every carrier claim the lent place, in case it has a fiber that may run there. */
void filch_carriers_claim(const filch_fiber_set *set, filch_loan loan);

/* Null until the fiber has been ready, or has run. */
static inline filch_carrier *filch_published_carrier(const filch_fiber *fiber) {
  return atomic_load_explicit(&fiber->published_carrier, memory_order_seq_cst); /* Pairs with its publication. */
}

static inline filch_fiber *filch_carrier_holder(const filch_carrier *carrier) {
  return atomic_load_explicit(&carrier->holder, memory_order_seq_cst); /* Pairs with setting it. */
}

/* ---- On the carrier's thread ---- */

/* Under the set's lock. A new holder then looks at the inbox: it sees a fiber there, or whoever posts one unparks it.
 */
static inline void filch_carrier_set_holder(filch_carrier *self, filch_fiber *holder) {
  atomic_store_explicit(&self->holder, holder, memory_order_seq_cst);
}

/* Admits the fibers that have begun so far, unless some carrier is closed or some place is lent. See helping.h. */
static inline void filch_carrier_admit(filch_carrier *self) {
  if (self->admitted_count != self->begun_count &&
      atomic_load_explicit(&self->set->closed_count, memory_order_relaxed) == 0 &&
      atomic_load_explicit(&self->set->pool->places.lent_count, memory_order_relaxed) == 0) {
    self->admitted_count = self->begun_count;
  }
}

/* False if it has a fiber to run. Otherwise whoever posts the next one will request a place. */
bool filch_carrier_try_to_idle(filch_carrier *self);

/* Puts the fiber behind all that are ready. It must suspend next. */
void filch_carrier_requeue(filch_fiber *self);

/* Takes the fiber whose turn is next, which may be the suspending one. Null if the carrier must take over. */
filch_fiber *filch_carrier_take_successor(filch_carrier *self);

/* Takes one of the carrier's fibers from among those that are ready. False if it is not there. */
bool filch_carrier_take_if_ready(filch_carrier *self, filch_fiber *fiber);

/* For a host's waiting job. Takes the first that is ready, or returns null. It first adds the fiber at the head of the
 * pool's queue, unless that came from outside the pool: one worker runs a caller's jobs in order. */
filch_fiber *filch_carrier_take_any(filch_carrier *self);

/* Runs that fiber, and any successors. False in the child, if one forked. */
bool filch_carrier_run(filch_carrier *self, filch_fiber *fiber);

/* A hint that other fibers or jobs are waiting for this thread or its place. */
bool filch_carrier_has_other_work(const filch_carrier *carrier);

#endif
