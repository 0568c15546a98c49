#include "runtime/pool/future.h"

#include <stdlib.h>

#include "deque/race_point.h"
#include "deque/tsan.h"
#include "runtime/pool/place_waits.h"
#include "runtime/pool/state.h"
#include "runtime/pool/tier.h"

typedef struct filch_listener {
  filch_completion callback;
  void *context;
  struct filch_listener *next;
} filch_listener;

filch_future *filch_future_create(filch_pool *pool, filch_fiber *fiber, bool is_held) {
  filch_future *const future = malloc(sizeof *future);
  if (future == NULL) return NULL;
  *future = (filch_future){.references = is_held ? 2 : 1,
                           .tier = filch_tier_of_new_job(pool),
                           .pool = pool,
                           .fork_generation = pool->fork_generation,
                           .fiber = fiber,
                           .is_held = is_held};
  return future;
}

void filch_future_release(filch_future *future) {
  /* Pairs with the other holder's release, so that its use comes before the free. */
  if (future != NULL && atomic_fetch_sub_explicit(&future->references, 1, memory_order_acq_rel) == 1) free(future);
}

static filch_listener *reversed(filch_listener *list) {
  filch_listener *result = NULL;
  while (list != NULL) {
    filch_listener *const listener = list;
    list = listener->next;
    listener->next = result;
    result = listener;
  }
  return result;
}

void filch_future_resolve(const filch_runner *runner, int error) {
  filch_future *const future = runner->entry.future;
  const filch_status outcome = runner->outcome;
  if (future->fiber != NULL) filch_fibers()->end(future->fiber, future);
  future->outcome = outcome;
  future->error = error;
  FILCH_TSAN_RELEASE(future);
  filch_lock_acquire(&future->lock);
  filch_listener *listeners = future->listeners;
  /* A waiter that submits its next job at once must find this place idle. */
  if (listeners == NULL && runner->is_place_busy != NULL) {
    atomic_store_explicit(runner->is_place_busy, false, memory_order_relaxed);
  }
  atomic_store_explicit(&future->is_ready, true, memory_order_release); /* Pairs with is_ready. */
  filch_unlock_and_wake(&future->lock, filch_wait_queue_notify_all(&future->waiters));
  FILCH_RACE_POINT("future: ready");
  for (listeners = reversed(listeners); listeners != NULL;) {
    FILCH_TSAN_ACQUIRE(listeners);
    const filch_listener listener = *listeners;
    free(listeners);
    listeners = listener.next;
    listener.callback(outcome, error, listener.context);
  }
  filch_future_release(future);
}

static bool is_ready(const filch_future *future) {
  return atomic_load_explicit(&future->is_ready, memory_order_acquire); /* Pairs with resolving. */
}

filch_status filch_future_poll(const filch_future *future, int *error) {
  if (error != NULL) *error = 0;
  if (future == NULL) return FILCH_NULL_ARGUMENT;
  if (!is_ready(future)) return future->fork_generation == filch_fork_generation() ? FILCH_PENDING : FILCH_FORKED;
  FILCH_TSAN_ACQUIRE(future);
  if (error != NULL) *error = future->error;
  return future->outcome;
}

bool filch_future_is_queued(const filch_future *future, uint64_t *progress) {
  filch_queue *const queue = &future->pool->queue;
  filch_lock_acquire(&queue->head_lock);
  const bool is_queued = filch_queue_holds(queue, future);
  if (is_queued) *progress = filch_ring_progress(future->ring);
  filch_lock_release(&queue->head_lock);
  return is_queued;
}

/* Under the head lock, which it releases. A null future has no job. */
static bool take_job_and_unlock(filch_pool *pool, filch_future *future, filch_status fate, filch_runner *runner) {
  *runner = (filch_runner){.pool = pool};
  const bool is_taken = future != NULL && filch_queue_remove(&pool->queue, future, &runner->entry);
  if (is_taken) filch_runner_activate(runner);
  filch_runner_set_fate(runner, fate);
  filch_pool_unlock_head(pool);
  return is_taken;
}

bool filch_future_take_job(filch_future *future, filch_status fate, filch_runner *runner) {
  FILCH_RACE_POINT("future: about to take its job");
  filch_lock_acquire(&future->pool->queue.head_lock);
  return take_job_and_unlock(future->pool, future, fate, runner);
}

bool filch_take_early_fiber(filch_pool *pool, int64_t latest_ns, filch_runner *runner) {
  filch_lock_acquire(&pool->queue.head_lock);
  return take_job_and_unlock(pool, filch_queue_find_fiber(&pool->queue, latest_ns), FILCH_OK, runner);
}

/* ---- Waiting ---- */

filch_status filch_future_sleep(filch_future *future, filch_deadline deadline, bool is_interruptible) {
  filch_lock_acquire(&future->lock);
  const filch_status status =
      is_ready(future) ? FILCH_OK : filch_wait_queue_wait(&future->waiters, &future->lock, deadline, is_interruptible);
  filch_lock_release(&future->lock);
  return status;
}

static filch_status await(filch_future *future, filch_deadline deadline, int *error) {
  filch_status status = filch_future_poll(future, error);
  if (status != FILCH_PENDING) return status;
  if (filch_is_ending(future)) return FILCH_WOULD_DEADLOCK;
  filch_fiber *const fiber = filch_current_fiber();
  filch_pool_worker *const held =
      deadline == FILCH_NO_DEADLINE && filch_suspendable_fiber() == NULL ? filch_own_place() : NULL;
  const filch_future *const outer = held != NULL ? filch_place_swap_awaited(held, future) : NULL;
  status = fiber != NULL ? filch_fibers()->await(fiber, future, deadline) : filch_future_sleep(future, deadline, false);
  if (held != NULL) (void)filch_place_swap_awaited(held, outer);
  return status == FILCH_OK ? filch_future_poll(future, error) : status;
}

filch_status filch_future_wait_until(filch_future *future, filch_deadline deadline, int *error) {
  const bool was_working = filch_pause_work();
  const filch_status status = await(future, deadline, error);
  if (was_working && (status == FILCH_OK || status == FILCH_FAILED))
    filch_strand_join(filch_join_point_take(&future->join_point));
  filch_resume_work(was_working);
  if (deadline != 0) filch_be_fair();
  return status;
}

/* For code of the future's own pool that cannot suspend, and so may hold the very place that the awaited job needs.
 * False if it must not wait. */
static bool help(filch_future *future) {
  filch_lock_acquire(&future->lock);
  const bool is_fiber = future->fiber != NULL;
  filch_lock_release(&future->lock);
  if (is_fiber) return filch_fibers()->help(future);
  filch_runner runner;
  if (filch_future_take_job(future, FILCH_OK, &runner)) filch_runner_run_inline(&runner);
  return true;
}

filch_status filch_future_wait(filch_future *future, int *error) {
  if (filch_future_poll(future, error) == FILCH_PENDING && filch_suspendable_fiber() == NULL &&
      filch_works_for(future->pool) && !filch_is_ending(future) && !help(future)) {
    return FILCH_WOULD_DEADLOCK;
  }
  return filch_future_wait_until(future, FILCH_NO_DEADLINE, error);
}

/* ---- Cancelling and listening ---- */

/* Whether the future is null or inherited, given what a poll said. */
static bool is_unusable(filch_status polled) { return polled == FILCH_NULL_ARGUMENT || polled == FILCH_FORKED; }

filch_status filch_future_cancel(filch_future *future) {
  const filch_status status = filch_future_poll(future, NULL);
  if (is_unusable(status)) return status;
  if (status != FILCH_PENDING) return FILCH_TOO_LATE;
  filch_runner runner;
  filch_lock_acquire(&future->lock);
  const bool is_taken = !is_ready(future) && filch_future_take_job(future, FILCH_CANCELLED, &runner);
  const bool is_running_fiber = !is_taken && future->fiber != NULL;
  if (is_running_fiber) filch_fibers()->interrupt(future->fiber);
  filch_lock_release(&future->lock);
  if (!is_taken) return is_running_fiber ? FILCH_PENDING : FILCH_TOO_LATE;
  filch_runner_run_to_end(&runner);
  return FILCH_OK;
}

/* FILCH_TOO_LATE if the future is ready. */
static filch_status add_listener(filch_future *future, filch_completion callback, void *context) {
  filch_listener *const listener = malloc(sizeof *listener);
  if (listener == NULL) return FILCH_NO_MEMORY;
  *listener = (filch_listener){.callback = callback, .context = context};
  FILCH_TSAN_RELEASE(listener);
  FILCH_RACE_POINT("future: about to listen");
  filch_lock_acquire(&future->lock);
  const bool is_late = is_ready(future);
  if (!is_late) {
    listener->next = future->listeners;
    future->listeners = listener;
  }
  filch_lock_release(&future->lock);
  if (is_late) free(listener);
  return is_late ? FILCH_TOO_LATE : FILCH_OK;
}

filch_status filch_future_on_completion(filch_future *future, filch_completion callback, void *context) {
  filch_status status = callback != NULL ? filch_future_poll(future, NULL) : FILCH_NULL_ARGUMENT;
  if (is_unusable(status)) return status;
  if (status == FILCH_PENDING) {
    status = add_listener(future, callback, context);
    if (status != FILCH_TOO_LATE) return status;
  }
  FILCH_TSAN_ACQUIRE(future);
  callback(future->outcome, future->error, context);
  return FILCH_OK;
}
