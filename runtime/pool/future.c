#include "runtime/pool/future.h"

#include <stdlib.h>

#include "deque/race_point.h"
#include "deque/tsan.h"
#include "runtime/platform/futex.h"
#include "runtime/pool/runner.h"

enum { UNWATCHED, WATCHED, READY };

typedef struct filch_listener {
  filch_completion callback;
  void *context;
  struct filch_listener *next;
} filch_listener;

_Atomic(const filch_fiber_hooks *) filch_installed_fiber_hooks;

filch_future *filch_future_create(filch_pool *pool, filch_fiber *fiber, bool is_held) {
  filch_future *const future = malloc(sizeof *future);
  if (future == NULL) return NULL;
  *future = (filch_future){.references = is_held ? 2 : 1,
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

void filch_future_resolve(filch_future *future, filch_status outcome, int error) {
  if (future->fiber != NULL) filch_fibers()->end(future->fiber, future);
  future->outcome = outcome;
  future->error = error;
  FILCH_TSAN_RELEASE(future);
  filch_lock_acquire(&future->lock);
  const uint32_t state = atomic_exchange_explicit(&future->state, READY, memory_order_release); /* Pairs with polls. */
  filch_listener *listeners = future->listeners;
  if (future->fibers_waiting.first != NULL) filch_fibers()->notify_all(&future->fibers_waiting);
  filch_lock_release(&future->lock);
  FILCH_RACE_POINT("future: ready");
  if (state == WATCHED) filch_futex_wake(&future->state, INT32_MAX);
  for (listeners = reversed(listeners); listeners != NULL;) {
    FILCH_TSAN_ACQUIRE(listeners);
    const filch_listener listener = *listeners;
    free(listeners);
    listeners = listener.next;
    listener.callback(outcome, error, listener.context);
  }
  filch_future_release(future);
}

bool filch_future_is_ready(const filch_future *future) {
  return atomic_load_explicit(&future->state, memory_order_acquire) == READY; /* Pairs with resolving. */
}

filch_status filch_future_poll(const filch_future *future, int *error) {
  if (error != NULL) *error = 0;
  if (future == NULL) return FILCH_NULL_ARGUMENT;
  if (!filch_future_is_ready(future))
    return future->fork_generation == filch_fork_generation() ? FILCH_PENDING : FILCH_FORKED;
  FILCH_TSAN_ACQUIRE(future);
  if (error != NULL) *error = future->error;
  return future->outcome;
}

/* Gives the job to a new runner, out of turn. False if it is not in the queue. */
static bool take_out_of_turn(filch_future *future, filch_status fate, filch_runner *runner) {
  *runner = (filch_runner){.pool = future->pool};
  bool is_taken = false;
  filch_lock_acquire(&future->lock);
  if (!filch_future_is_ready(future)) {
    FILCH_RACE_POINT("future: about to remove");
    filch_lock_acquire(&runner->pool->queue.head_lock);
    is_taken = filch_queue_remove(&runner->pool->queue, future, &runner->entry);
    if (is_taken) filch_runner_activate(runner, fate);
    filch_pool_unlock_head(runner->pool);
  }
  filch_lock_release(&future->lock);
  return is_taken;
}

static filch_status await(filch_future *future, filch_deadline deadline, int *error) {
  for (bool has_time = true;;) {
    const filch_status status = filch_future_poll(future, error);
    if (status != FILCH_PENDING) return status;
    if (filch_is_ending(future)) return FILCH_WOULD_DEADLOCK;
    if (!has_time) return FILCH_TIMED_OUT;
    if (filch_is_on_fiber()) {
      const filch_status cause = filch_fibers()->await(future, deadline);
      if (cause != FILCH_OK) return cause;
      continue;
    }
    uint32_t state = UNWATCHED;
    (void)atomic_compare_exchange_strong_explicit(&future->state, &state, WATCHED, memory_order_relaxed,
                                                  memory_order_relaxed);
    FILCH_RACE_POINT("future: about to block");
    has_time = filch_futex_wait(&future->state, WATCHED, deadline);
  }
}

filch_status filch_future_wait_until(filch_future *future, filch_deadline deadline, int *error) {
  const bool was_working = filch_pause_work();
  const filch_status status = await(future, deadline, error);
  if (was_working && (status == FILCH_OK || status == FILCH_FAILED))
    filch_strand_join(filch_join_point_take(&future->join_point));
  filch_resume_work(was_working);
  return status;
}

/* For one of the pool's own jobs, which may hold the worker that the awaited one needs. False if it does for good. */
static bool make_way_for(filch_future *future) {
  const filch_wait_mode wait_mode =
      filch_fibers() != NULL ? filch_fibers()->wait_mode(future->pool) : FILCH_HOLDS_THREAD;
  if (wait_mode == FILCH_SUSPENDS) return true;
  filch_runner runner;
  const bool is_taken = take_out_of_turn(future, FILCH_OK, &runner);
  filch_lock_acquire(&future->lock);
  const bool is_fiber = future->fiber != NULL;
  const bool needs_this_thread = is_fiber && filch_fibers()->needs_this_thread(future->fiber);
  filch_lock_release(&future->lock);
  if (is_fiber && wait_mode == FILCH_LENDS_THREAD) {
    filch_fibers()->lend_thread(future, is_taken ? &runner : NULL);
    return true;
  }
  if (is_taken) filch_runner_run_to_end_here(&runner);
  return !needs_this_thread;
}

filch_status filch_future_wait(filch_future *future, int *error) {
  if (filch_future_poll(future, error) == FILCH_PENDING && filch_works_for(future->pool) && !make_way_for(future)) {
    return FILCH_WOULD_DEADLOCK;
  }
  return filch_future_wait_until(future, FILCH_NO_DEADLINE, error);
}

/* Whether the future is null or inherited, given what a poll said. */
static bool is_unusable(filch_status polled) { return polled == FILCH_NULL_ARGUMENT || polled == FILCH_FORKED; }

static bool interrupt(filch_future *future) {
  filch_lock_acquire(&future->lock);
  const bool is_fiber = future->fiber != NULL;
  if (is_fiber) filch_fibers()->cancel(future->fiber);
  filch_lock_release(&future->lock);
  return is_fiber;
}

filch_status filch_future_cancel(filch_future *future) {
  const filch_status status = filch_future_poll(future, NULL);
  if (is_unusable(status)) return status;
  if (status != FILCH_PENDING) return FILCH_TOO_LATE;
  filch_runner runner;
  if (!take_out_of_turn(future, FILCH_CANCELLED, &runner)) return interrupt(future) ? FILCH_PENDING : FILCH_TOO_LATE;
  filch_runner_run_to_end(&runner);
  return FILCH_OK;
}

/* FILCH_TOO_LATE if the future is ready. */
static filch_status add_listener(filch_future *future, filch_completion callback, void *context) {
  filch_listener *const listener = malloc(sizeof *listener);
  if (listener == NULL) return FILCH_NO_MEMORY;
  FILCH_TSAN_RELEASE(listener);
  FILCH_RACE_POINT("future: about to listen");
  filch_lock_acquire(&future->lock);
  const bool is_late = filch_future_is_ready(future);
  if (!is_late) {
    *listener = (filch_listener){callback, context, future->listeners};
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
