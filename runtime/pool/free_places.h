/* What the files that move places share. Everything here is called under the places' lock, unless it says otherwise. */
#ifndef FILCH_POOL_FREE_PLACES_H
#define FILCH_POOL_FREE_PLACES_H

#include "runtime/pool/state.h"

/* Idle threads poll these flags, so each is written only when it changes. */
static inline void filch_set_flag(_Atomic bool *flag, bool value) {
  if (filch_is_set(flag) != value) atomic_store_explicit(flag, value, memory_order_seq_cst);
}

/* Also without the lock. Pairs with the store that gives a spinning worker its place. */
static inline filch_worker_state filch_state_of(const filch_pool_worker *worker) {
  return atomic_load_explicit(&worker->state, memory_order_acquire);
}

/* A place's state and its number of loans change only while it is taken. */
void filch_place_mark_free(filch_pool_worker *place);
void filch_place_mark_taken(filch_pool_worker *place);

/* A free place that is not lent, or null. */
filch_pool_worker *filch_first_free_place(const filch_places *places);

/* For a place that has been taken for this borrower. */
filch_wakeup filch_place_grant(filch_pool_worker *place, filch_borrower *borrower);

/* For a place whose user is leaving it. It goes to the borrower that has waited longest, unless it is lent. */
filch_wakeup filch_place_leave(filch_pool_worker *place);

/* Gives a place that has been taken to its worker. False if that needed a thread, which did not start. */
bool filch_place_put_to_work(filch_pool_worker *worker, filch_wakeup *wakeup);

/* The first waiting borrower that may use a free lent place, and that place. Null if there is no such pair. */
filch_borrower *filch_match_lent_place(const filch_pool *pool, filch_pool_worker **place);

/* Brings the flags up to date, and releases the lock. */
void filch_places_unlock(filch_pool *pool, filch_wakeup wakeup);

/* Not under the lock. The scheduler's `on_nobody_to_wake`. */
void filch_places_add_worker(void *pool);

#endif
