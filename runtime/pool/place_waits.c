#include "runtime/pool/place_waits.h"

#include "runtime/pool/free_places.h"
#include "runtime/pool/future.h"
#include "runtime/pool/state.h"

filch_pool_worker *filch_own_place(void) {
  const filch_member *const borrowed = filch_self.stands_for;
  filch_pool_worker *const place = borrowed != NULL
                                       ? &filch_outermost_runner()->pool->places.workers[borrowed->worker_index]
                                       : filch_self.pool_worker;
  return place != NULL && !filch_pool_is_inherited(place->pool) ? place : NULL;
}

const filch_future *filch_place_swap_awaited(filch_pool_worker *place, const filch_future *future) {
  filch_lock_acquire(&place->awaited_lock);
  const filch_future *const outer = place->awaited;
  place->awaited = future;
  filch_lock_release(&place->awaited_lock);
  return outer;
}

static bool is_waiting(filch_pool_worker *place) {
  const filch_member *const joiner = place->syncing_stand_in != NULL ? place->syncing_stand_in : place->member;
  if (atomic_load_explicit(&joiner->awaited, memory_order_relaxed) != NULL) return true;
  filch_lock_acquire(&place->awaited_lock);
  const bool is_pending = place->awaited != NULL && !filch_is_set(&place->awaited->is_ready);
  filch_lock_release(&place->awaited_lock);
  return is_pending;
}

/* It goes round twice, since a thread that is preempted in one round may see waits that never overlapped. */
bool filch_places_are_all_waiting(const filch_pool *pool) {
  const uint32_t count = pool->runtime->workers_made;
  for (uint32_t i = 0; i < 2 * count; i++) {
    if (!is_waiting(&pool->places.workers[i % count])) return false;
  }
  return true;
}

int64_t filch_places_sum(filch_pool *pool, filch_thread_measure measure) {
  int64_t sum = 0;
  filch_lock_acquire(&pool->places.lock);
  for (uint32_t i = 0; i < pool->runtime->workers_made; i++) {
    filch_pool_worker *const worker = &pool->places.workers[i];
    if (filch_state_of(worker) == FILCH_WORKING && !is_waiting(worker)) sum += measure(worker->thread);
  }
  filch_lock_release(&pool->places.lock);
  return sum;
}
