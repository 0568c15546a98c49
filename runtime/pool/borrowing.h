/* Threads that have no place of their own, the carriers of fibers, borrow one for a turn. A worker hands its place to a
 * waiting borrower between two jobs, and rests until there is work for it that no other worker can take. */
#ifndef FILCH_POOL_BORROWING_H
#define FILCH_POOL_BORROWING_H

#include "runtime/pool/places.h"

/* Written under the places' lock. */
struct filch_borrower {
  _Atomic(filch_pool_worker *) place; /* Null while it has none. */
  filch_pool_worker *preferred;       /* Constant. */
  bool is_hosted;  /* It has no thread, and takes its turns on that of the pool's only worker. Constant. */
  filch_link link; /* In the list of borrowers, while it is waiting. */
  bool is_waiting, is_dismissed;
  uint64_t *claims; /* A bit for each place, by worker index. See lending.h. */
  filch_wait_queue granted;
};

static inline filch_pool_worker *filch_borrowed_place(const filch_borrower *borrower) {
  return atomic_load_explicit(&borrower->place, memory_order_acquire); /* Pairs with filch_place_grant(). */
}

/* Under the places' lock. A request may come late, when the borrower has run the fiber that it was for, and retired. */
static inline bool filch_borrower_can_take_place(const filch_borrower *borrower) {
  return filch_borrowed_place(borrower) == NULL && !borrower->is_dismissed;
}

/* Under that lock. The one that has waited longest, or null. */
static inline filch_borrower *filch_first_borrower(const filch_places *places) {
  return places->borrowers.first != NULL ? FILCH_ELEMENT_OF(places->borrowers.first, filch_borrower) : NULL;
}

/* From any thread. Gets the borrower a place, now or later, unless it has one. Returns whether it got one now. */
bool filch_place_request(filch_pool *pool, filch_borrower *borrower);

/* Null at the deadline, and once the borrower is dismissed. */
filch_pool_worker *filch_place_await(filch_pool *pool, filch_borrower *self, filch_deadline deadline);

/* A cheap hint that another thread needs the borrowed place. */
static inline bool filch_place_may_be_needed(const filch_places *places, const filch_pool_worker *place) {
  return atomic_load_explicit(&places->has_borrowers, memory_order_relaxed) ||
         atomic_load_explicit(&places->is_worker_wanted, memory_order_relaxed) ||
         atomic_load_explicit(&place->is_recalled, memory_order_relaxed);
}

/* Whether one does. If the hint was wrong, this clears it. */
bool filch_place_is_needed(filch_pool_worker *place);

/* It can also ask for the next place, so that whoever gets this one knows that a borrower is waiting. */
void filch_place_give_back(filch_pool *pool, filch_borrower *self, bool needs_another);

/* A borrower that is dismissed is granted no place, and waits for none, until it is readmitted. With `unless_holding`,
 * the first does nothing and returns false if the borrower has a place. */
bool filch_borrower_dismiss(filch_pool *pool, filch_borrower *borrower, bool unless_holding);
void filch_borrower_readmit(filch_pool *pool, filch_borrower *borrower);

#endif
