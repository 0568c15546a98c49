/* Carriers: the threads that run fibers. */
#ifndef FILCH_FIBER_CARRIER_H
#define FILCH_FIBER_CARRIER_H

#include "runtime/fiber/state.h"

/* A carrier's own locals. No user code runs on its stack. */
#define FILCH_CARRIER_LOCALS ((filch_locals){.strand.is_paused = true})

/* Makes the set's carriers, and starts the first, which never retires. The others start when they get a fiber. */
filch_status filch_carriers_start(filch_fiber_set *set);

/* Joins their threads, also after a failed start. The set has no fibers left, and never will have. */
void filch_carriers_stop(filch_fiber_set *set);

/* Under the set's lock. Starts the carrier's thread, unless it has one. */
filch_status filch_carrier_ensure_thread(filch_carrier *carrier);

static inline uint32_t filch_carrier_fiber_count(const filch_carrier *carrier) {
  return atomic_load_explicit(&carrier->fiber_count, memory_order_relaxed);
}

/* A hint that the carrier has no fiber to run. */
bool filch_carrier_is_idle(const filch_carrier *carrier);

/* From any thread. Returns whether the fiber will run at once. */
bool filch_carrier_make_ready(filch_fiber *fiber);

/* The same, but the caller must see that the carrier has a place. */
void filch_carrier_post(filch_fiber *fiber);

/* Under the set's lock. Lets the fiber run in this lent place, instead of any other. Null withdraws the offer. */
void filch_carrier_offer_place(filch_fiber *fiber, filch_pool_worker *place);

/* ---- On the running fiber's stack ---- */

/* Puts the fiber behind all that are ready. It must suspend next. */
void filch_carrier_requeue(filch_fiber *self);

/* A hint that other fibers or jobs are waiting for this thread or its place. */
bool filch_carrier_has_other_work(const filch_carrier *carrier);

#endif
