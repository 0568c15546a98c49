#include "runtime/pool/borrowing.h"

#include "deque/assertion.h"
#include "deque/race_point.h"
#include "runtime/pool/free_places.h"
#include "runtime/pool/workers.h"
#include "runtime/scheduler/sleep.h"

/* ---- Under the places' lock ---- */

static void stop_waiting(filch_places *places, filch_borrower *borrower) {
  if (borrower->is_waiting) filch_list_remove(&places->borrowers, &borrower->link);
  borrower->is_waiting = false;
}

filch_wakeup filch_place_grant(filch_pool_worker *place, filch_borrower *borrower) {
  filch_places *const places = &place->pool->places;
  FILCH_ASSERT(!place->is_free && filch_borrower_can_take_place(borrower));
  stop_waiting(places, borrower);
  places->borrowed_count++;
  atomic_store_explicit(&borrower->place, place, memory_order_release); /* Pairs with filch_borrowed_place(). */
  return filch_wait_queue_notify(&borrower->granted);
}

/* Grants the borrower a free place that is not lent, or else has it wait for one. */
static filch_wakeup find_place(filch_places *places, filch_borrower *borrower) {
  filch_pool_worker *const preferred = borrower->preferred;
  filch_pool_worker *const place =
      preferred->is_free && filch_place_loans(preferred) == 0 ? preferred : filch_first_free_place(places);
  if (place != NULL) {
    filch_place_mark_taken(place);
    return filch_place_grant(place, borrower);
  }
  borrower->is_waiting = true;
  filch_list_append(&places->borrowers, &borrower->link);
  return (filch_wakeup){0};
}

/* ---- Taking the lock ---- */

bool filch_place_request(filch_pool *pool, filch_borrower *borrower) {
  filch_lock_acquire(&pool->places.lock);
  const bool is_new = filch_borrower_can_take_place(borrower) && !borrower->is_waiting;
  const filch_wakeup wakeup = is_new ? find_place(&pool->places, borrower) : (filch_wakeup){0};
  const bool must_wait = borrower->is_waiting;
  filch_places_unlock(pool, wakeup);
  if (is_new && must_wait) filch_notify(pool->runtime, NULL);
  return is_new && !must_wait;
}

filch_pool_worker *filch_place_await(filch_pool *pool, filch_borrower *self, filch_deadline deadline) {
  filch_places *const places = &pool->places;
  filch_lock_acquire(&places->lock);
  filch_status status = FILCH_OK;
  while (status == FILCH_OK && filch_borrowed_place(self) == NULL && !self->is_dismissed) {
    status = filch_wait_queue_wait(&self->granted, &places->lock, deadline, false);
  }
  filch_pool_worker *const place = filch_borrowed_place(self);
  filch_lock_release(&places->lock);
  if (place != NULL) FILCH_TSAN_ACQUIRE(place);
  return place;
}

static bool is_plain_job_next(filch_pool *pool) {
  filch_lock_acquire(&pool->queue.head_lock);
  const bool is_plain = filch_queue_is_plain_job_next(&pool->queue);
  filch_lock_release(&pool->queue.head_lock);
  return is_plain;
}

/* A notification does not say what it is for. Borrowers start queued fibers themselves, and tasks may have gone by now.
 * So clear the flag, and notify again only if there is work that needs a worker's thread. */
static bool confirm_worker_is_wanted(filch_pool *pool) {
  filch_lock_acquire(&pool->places.lock);
  filch_set_flag(&pool->places.is_worker_wanted, false);
  filch_places_unlock(pool, (filch_wakeup){0});
  FILCH_RACE_POINT("place: want cleared");
  if (is_plain_job_next(pool) || filch_pool_has_tasks(pool)) filch_notify(pool->runtime, NULL);
  return filch_is_set(&pool->places.is_worker_wanted);
}

bool filch_place_is_needed(filch_pool_worker *place) {
  filch_places *const places = &place->pool->places;
  if (filch_is_set(&place->is_recalled)) return true;
  const bool needs_worker =
      filch_is_set(&places->is_worker_wanted) && filch_place_loans(place) == 0 && confirm_worker_is_wanted(place->pool);
  return needs_worker || filch_is_set(&places->has_borrowers);
}

void filch_place_give_back(filch_pool *pool, filch_borrower *self, bool needs_another) {
  filch_places *const places = &pool->places;
  filch_pool_worker *const place = filch_borrowed_place(self);
  FILCH_TSAN_RELEASE(place);
  filch_lock_acquire(&places->lock);
  atomic_store_explicit(&self->place, NULL, memory_order_relaxed);
  places->borrowed_count--;
  filch_wakeup wakeup = {0};
  if (filch_place_loans(place) == 0 && (self->is_hosted || filch_is_set(&places->is_worker_wanted)) &&
      filch_place_put_to_work(place, &wakeup)) {
    filch_set_flag(&places->is_worker_wanted, false);
  } else {
    wakeup = filch_place_leave(place);
  }
  if (needs_another && filch_borrower_can_take_place(self)) filch_wake(find_place(places, self));
  filch_places_unlock(pool, wakeup);
  FILCH_RACE_POINT("place: given back");
  filch_places_pass_on(pool);
}

bool filch_borrower_dismiss(filch_pool *pool, filch_borrower *borrower, bool unless_holding) {
  filch_lock_acquire(&pool->places.lock);
  const bool is_dismissed = !unless_holding || filch_borrowed_place(borrower) == NULL;
  borrower->is_dismissed = is_dismissed;
  stop_waiting(&pool->places, borrower);
  filch_places_unlock(pool, filch_wait_queue_notify(&borrower->granted));
  return is_dismissed;
}

void filch_borrower_readmit(filch_pool *pool, filch_borrower *borrower) {
  filch_lock_acquire(&pool->places.lock);
  borrower->is_dismissed = false;
  filch_lock_release(&pool->places.lock);
}
