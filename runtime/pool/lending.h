/* Code that holds a thread and a place while it waits for a fiber lends that place. It cannot go on until the borrower
 * has left, so a lent place goes only to a borrower that claims it for a fiber on which the lender depends, and only
 * when no worker is idle. But once every place is lent, nothing else could run. A place that only its own worker has
 * lent is then open to all fibers, unless it is reserved.
 *
 * A borrower may lend the place on. A place's loans thus form a stack, and only the newest counts. */
#ifndef FILCH_POOL_LENDING_H
#define FILCH_POOL_LENDING_H

#include "runtime/pool/borrowing.h"

/* The loan's depth in the high half, and its place's worker index in the low half. */
typedef uint64_t filch_loan;
#define FILCH_NO_LOAN UINT64_C(0)

static inline uint32_t filch_loan_depth(filch_loan loan) { return (uint32_t)(loan >> 32); }

/* For whoever has the place. Its newest loan. */
static inline filch_loan filch_loan_of(const filch_pool_worker *place) {
  return (uint64_t)filch_place_loans(place) << 32 | place->member->worker_index;
}

/* Whether any fiber may run in the place. */
bool filch_place_is_open(const filch_pool_worker *place);

/* Between these two, borrowers may use the place. The second waits until it is back, and newer loans have ended. */
filch_loan filch_place_lend(filch_pool_worker *place, bool is_reserved);
void filch_place_reclaim(filch_pool_worker *place, filch_loan loan);

/* Between these two a lender has the place, although its loan goes on. The first waits until the place is free. */
void filch_place_occupy(filch_pool_worker *place);
void filch_place_vacate(filch_pool_worker *place);

static inline size_t filch_claim_words(uint32_t place_count) { return (place_count + 63) / 64; }

/* From any thread. Says whether the borrower has a ready fiber on which the lender depends. A stale claim costs one
 * needless grant. */
void filch_loan_set_claim(filch_pool *pool, filch_loan loan, filch_borrower *borrower, bool has_claim);

#endif
