#include "runtime/pool/backpressure.h"

#include "runtime/platform/clock.h"

/* Under the head lock. Asks for a notification when the queue is down to this length. False if it is already. */
static bool watch_for_length(filch_pool *pool, size_t wanted_length) {
  filch_queue_close_batch(&pool->queue);
  const uint32_t length = filch_queue_length(&pool->queue);
  if (length <= wanted_length) return false;
  const int32_t shortfall = (int32_t)(length - wanted_length);
  if (!pool->is_room_wanted || shortfall < filch_room_shortfall(pool)) {
    pool->room_wanted_at = filch_queue_removed(&pool->queue) + (uint32_t)shortfall;
  }
  pool->is_room_wanted = true;
  return true;
}

/* Under the head lock, for a submitter whose turn has come. A wake-up costs as much as hundreds of tiny jobs, so it
 * holds out for half the queue until its patience ends. After that one slot will do. FILCH_OK means that it should try.
 */
static filch_status await_room(filch_pool *pool, filch_waiter *self, filch_deadline patience_end,
                               filch_deadline deadline) {
  const size_t capacity = pool->config.queue_capacity;
  const bool is_patient = patience_end < deadline && filch_clock_ns() < patience_end;
  if (pool->is_shut_down || !watch_for_length(pool, is_patient ? capacity / 2 : capacity - 1)) return FILCH_OK;
  const filch_status status =
      filch_waiter_sleep(self, &pool->queue.head_lock, is_patient ? patience_end : deadline, true);
  return is_patient && status == FILCH_TIMED_OUT ? FILCH_OK : status;
}

filch_status filch_wait_for_room(filch_pool *pool, filch_deadline deadline, filch_status (*attempt)(void *context),
                                 void *context) {
  if (filch_clock_ns() >= deadline) return FILCH_TIMED_OUT;
  filch_lock *const lock = &pool->queue.head_lock;
  filch_waiter self;
  filch_lock_acquire(lock);
  /* Another thread's suspended fiber might get no place until this submitter returns, so only threads count as ahead.
   */
  const bool is_behind_thread = filch_wait_queue_has_thread(&pool->submitters);
  filch_wait_queue_enter(&pool->submitters, &self);
  const bool is_first = !is_behind_thread && self.is_listed;
  self.is_incidental = true;
  pool->blocked++;
  filch_status status = is_first || pool->is_shut_down ? FILCH_OK : filch_waiter_sleep(&self, lock, deadline, true);
  const bool has_turn = status == FILCH_OK;
  const filch_deadline patience_end = filch_deadline_after(FILCH_ROOM_PATIENCE_NS);
  if (is_first) status = await_room(pool, &self, patience_end, deadline);
  while (status == FILCH_OK) {
    filch_lock_release(lock);
    status = attempt(context);
    filch_lock_acquire(lock);
    if (status != FILCH_PENDING) break;
    status = await_room(pool, &self, patience_end, deadline);
  }
  pool->blocked--;
  filch_wait_queue_leave(&pool->submitters, &self);
  filch_unlock_and_wake(lock, has_turn ? filch_wait_queue_notify(&pool->submitters) : (filch_wakeup){0});
  return status;
}
