/* The scheduler wakes only the workers that sleep in it. While any other place exists, `may_add_worker` has it call
 * add_worker() when it finds none. A notification that came before that flag was set has been dropped, so whoever takes
 * a place out of the scheduler's reach looks for work once more afterwards. tests/models/pool.pml checks this. */
#include "runtime/pool/places.h"

#include "deque/assertion.h"
#include "deque/race_point.h"
#include "runtime/pool/borrowing.h"
#include "runtime/pool/free_places.h"
#include "runtime/scheduler/sleep.h"

/* ---- Free places ---- */

static filch_list *free_list_of(const filch_pool_worker *place) {
  filch_places *const places = &place->pool->places;
  if (filch_place_loans(place) > 0) return &places->lent;
  FILCH_ASSERT(filch_state_of(place) != FILCH_WORKING);
  return filch_state_of(place) == FILCH_RESTING ? &places->resting : &places->threadless;
}

/* A resting worker joins the back of its list, which spreads fibers over the places. A threadless worker joins the
 * front, which keeps indices low. */
void filch_place_mark_free(filch_pool_worker *place) {
  FILCH_ASSERT(!place->is_free);
  filch_list *const list = free_list_of(place);
  filch_list_insert_after(list, list == &place->pool->places.threadless ? NULL : list->last, &place->link);
  place->is_free = true;
}

void filch_place_mark_taken(filch_pool_worker *place) {
  FILCH_ASSERT(place->is_free);
  filch_list_remove(free_list_of(place), &place->link);
  place->is_free = false;
}

filch_pool_worker *filch_first_free_place(const filch_places *places) {
  filch_link *const first = places->resting.first != NULL ? places->resting.first : places->threadless.first;
  return first != NULL ? FILCH_ELEMENT_OF(first, filch_pool_worker) : NULL;
}

filch_wakeup filch_place_leave(filch_pool_worker *place) {
  filch_borrower *const first = filch_first_borrower(&place->pool->places);
  if (first != NULL && filch_place_loans(place) == 0) return filch_place_grant(place, first);
  filch_place_mark_free(place);
  return filch_wait_queue_notify_all(&place->lenders);
}

void filch_places_unlock(filch_pool *pool, filch_wakeup wakeup) {
  filch_places *const places = &pool->places;
  const bool has_borrowers = filch_first_borrower(places) != NULL;
  const bool has_free_place = filch_first_free_place(places) != NULL;
  FILCH_ASSERT(!has_borrowers || !has_free_place);
  filch_set_flag(&places->has_borrowers, has_borrowers);
  filch_set_flag(&pool->runtime->may_add_worker,
                 has_free_place || filch_match_lent_place(pool, &(filch_pool_worker *){NULL}) != NULL ||
                     (places->borrowed_count > 0 && !filch_is_set(&places->is_worker_wanted)));
  filch_unlock_and_wake(&places->lock, wakeup);
}

/* ---- Finding a worker for new work ---- */

/* Under the lock, when no worker is idle. */
static void grant_lent_places(filch_pool *pool) {
  filch_pool_worker *place = NULL;
  for (filch_borrower *borrower; (borrower = filch_match_lent_place(pool, &place)) != NULL;) {
    filch_place_mark_taken(place);
    filch_wake(filch_place_grant(place, borrower));
  }
}

void filch_places_add_worker(void *pool) {
  filch_places *const places = &((filch_pool *)pool)->places;
  filch_wakeup wakeup = {0};
  filch_lock_acquire(&places->lock);
  filch_pool_worker *const worker = filch_is_set(&places->is_stopping) ? NULL : filch_first_free_place(places);
  bool is_answered = worker != NULL;
  if (worker != NULL && filch_searcher_reserve(worker->member)) {
    FILCH_RACE_POINT("wake: about to start a thread");
    filch_place_mark_taken(worker);
    is_answered = filch_place_put_to_work(worker, &wakeup);
    if (!is_answered) filch_place_mark_free(worker);
    if (!is_answered) filch_searcher_cancel(worker->member);
  }
  grant_lent_places(pool);
  if (!is_answered && places->borrowed_count > 0) filch_set_flag(&places->is_worker_wanted, true);
  filch_places_unlock(pool, wakeup);
}

void filch_places_pass_on(filch_pool *pool) {
  if (filch_pool_has_demand(pool) || filch_is_set(&pool->places.has_borrowers)) filch_notify(pool->runtime, NULL);
}

/* A job with a context has a scope too, but not one with a subject. */
static bool runs_stolen_task(const filch_member *worker) {
  for (const filch_scope *scope = filch_scope_of(worker); scope != NULL; scope = scope->outer) {
    if (atomic_load_explicit(&scope->subject, memory_order_relaxed) != NULL) return true;
  }
  return false;
}

bool filch_places_has_idle(const filch_pool *pool, bool counts_threadless) {
  for (uint32_t i = 0; i < pool->runtime->workers_made; i++) {
    const filch_pool_worker *const worker = &pool->places.workers[i];
    /* Each load pairs with a store that follows the taking of work, so the caller then sees that it has been taken. */
    const bool is_busy = atomic_load_explicit(&worker->runs_job, memory_order_acquire) ||
                         atomic_load_explicit(&worker->runs_fiber, memory_order_acquire) ||
                         runs_stolen_task(worker->member);
    if (!is_busy && (counts_threadless || filch_state_of(worker) != FILCH_THREADLESS)) return true;
  }
  return false;
}

filch_member *filch_own_member(const filch_pool *pool) {
  const filch_pool_worker *const worker = filch_own_worker(pool);
  filch_member *const member = worker != NULL ? worker->member : filch_self.stand_in;
  return member != NULL && member->runtime == pool->runtime ? member : NULL;
}
