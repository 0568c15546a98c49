#include "runtime/pool/lending.h"

#include "runtime/pool/free_places.h"
#include "runtime/scheduler/sleep.h"

static bool are_all_lent(const filch_pool *pool) {
  return atomic_load_explicit(&pool->places.lent_count, memory_order_relaxed) == pool->runtime->workers_made;
}

bool filch_place_is_open(const filch_pool_worker *place) {
  const uint32_t loans = filch_place_loans(place);
  return loans == 0 || (loans == 1 && !place->is_reserved && are_all_lent(place->pool));
}

/* ---- Under the places' lock ---- */

static bool is_on_offer(const filch_pool_worker *place) {
  return place->is_free && filch_place_loans(place) > 0 && !filch_is_set(&place->is_recalled);
}

static filch_pool_worker *first_claimed(const filch_pool *pool, const filch_borrower *borrower) {
  for (size_t word = 0; word < filch_claim_words(pool->runtime->workers_made); word++) {
    for (uint64_t bits = borrower->claims[word]; bits != 0; bits &= bits - 1) {
      filch_pool_worker *const place = &pool->places.workers[64 * word + (size_t)__builtin_ctzll(bits)];
      if (is_on_offer(place)) return place;
    }
  }
  return NULL;
}

static filch_pool_worker *first_open(const filch_pool *pool) {
  for (filch_link *link = pool->places.lent.first; link != NULL; link = link->next) {
    filch_pool_worker *const place = FILCH_ELEMENT_OF(link, filch_pool_worker);
    if (is_on_offer(place) && filch_place_is_open(place)) return place;
  }
  return NULL;
}

filch_borrower *filch_match_lent_place(const filch_pool *pool, filch_pool_worker **place) {
  if (filch_list_is_empty(&pool->places.lent)) return NULL;
  filch_pool_worker *const open = are_all_lent(pool) ? first_open(pool) : NULL;
  for (filch_link *link = pool->places.borrowers.first; link != NULL; link = link->next) {
    filch_borrower *const borrower = FILCH_ELEMENT_OF(link, filch_borrower);
    *place = open != NULL ? open : first_claimed(pool, borrower);
    if (*place != NULL) return borrower;
  }
  return NULL;
}

/* Another lender's turn may have come, so each that waits decides again whether to recall the place. */
static void set_loans(filch_pool_worker *place, uint32_t loans) {
  _Atomic uint32_t *const lent_count = &place->pool->places.lent_count;
  if (filch_place_loans(place) == 0) atomic_fetch_add_explicit(lent_count, 1, memory_order_relaxed);
  if (loans == 0) atomic_fetch_sub_explicit(lent_count, 1, memory_order_relaxed);
  atomic_store_explicit(&place->loans, loans, memory_order_relaxed);
  filch_set_flag(&place->is_recalled, false);
  filch_wake(filch_wait_queue_notify_all(&place->lenders));
}

/* Takes the place once it is free, and has at most so many loans. */
static void recall(filch_pool_worker *place, uint32_t most_loans) {
  while (!place->is_free || filch_place_loans(place) > most_loans) {
    if (filch_place_loans(place) <= most_loans) filch_set_flag(&place->is_recalled, true);
    (void)filch_wait_queue_wait(&place->lenders, &place->pool->places.lock, FILCH_NO_DEADLINE, false);
  }
  filch_place_mark_taken(place);
  filch_set_flag(&place->is_recalled, false);
}

static void leave_and_unlock(filch_pool_worker *place) {
  filch_places_unlock(place->pool, filch_place_leave(place));
  filch_places_pass_on(place->pool);
}

/* ---- Taking the lock ---- */

filch_loan filch_place_lend(filch_pool_worker *place, bool is_reserved) {
  FILCH_TSAN_RELEASE(place);
  filch_lock_acquire(&place->pool->places.lock);
  if (filch_place_loans(place) == 0) place->is_reserved = is_reserved;
  set_loans(place, filch_place_loans(place) + 1);
  const filch_loan loan = filch_loan_of(place);
  leave_and_unlock(place);
  return loan;
}

void filch_place_reclaim(filch_pool_worker *place, filch_loan loan) {
  filch_lock_acquire(&place->pool->places.lock);
  recall(place, filch_loan_depth(loan));
  set_loans(place, filch_loan_depth(loan) - 1);
  filch_places_unlock(place->pool, (filch_wakeup){0});
  FILCH_TSAN_ACQUIRE(place);
}

void filch_place_occupy(filch_pool_worker *place) {
  filch_lock_acquire(&place->pool->places.lock);
  recall(place, UINT32_MAX);
  filch_places_unlock(place->pool, (filch_wakeup){0});
  FILCH_TSAN_ACQUIRE(place);
}

void filch_place_vacate(filch_pool_worker *place) {
  FILCH_TSAN_RELEASE(place);
  filch_lock_acquire(&place->pool->places.lock);
  leave_and_unlock(place);
}

void filch_loan_set_claim(filch_pool *pool, filch_loan loan, filch_borrower *borrower, bool has_claim) {
  const uint32_t index = (uint32_t)loan;
  const uint64_t bit = UINT64_C(1) << index % 64;
  filch_lock_acquire(&pool->places.lock);
  uint64_t *const word = &borrower->claims[index / 64];
  *word = has_claim ? *word | bit : *word & ~bit;
  const bool is_waiting = borrower->is_waiting;
  filch_places_unlock(pool, (filch_wakeup){0});
  if (is_waiting) filch_notify(pool->runtime, NULL);
}
