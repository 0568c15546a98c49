/* A worker's thread starts, rests while its place is borrowed, and ends. */
#include "runtime/pool/worker_threads.h"

#include <stdlib.h>

#include "deque/assertion.h"
#include "deque/race_point.h"
#include "runtime/lifecycle/runtime.h"
#include "runtime/lifecycle/worker.h"
#include "runtime/pool/borrowing.h"
#include "runtime/pool/free_places.h"
#include "runtime/pool/workers.h"
#include "runtime/scheduler/sleep.h"

/* ---- Under the places' lock ---- */

static void set_state(filch_pool_worker *worker, filch_worker_state state) {
  FILCH_ASSERT(!worker->is_free);
  atomic_store_explicit(&worker->state, state, memory_order_release); /* Pairs with filch_state_of(). */
}

static void thread_main(void *worker) {
  filch_pool_worker *const self = worker;
  if (self->predecessor != NULL) filch_thread_join(self->predecessor);
  FILCH_TSAN_ACQUIRE(self);
  filch_worker_main(self->member, filch_pool_worker_loop, self);
}

static filch_status start_thread(filch_pool_worker *worker) {
  filch_pool *const pool = worker->pool;
  const uint32_t index = worker->member->worker_index;
  if (index >= filch_queue_consumer_count(&pool->queue)) {
    atomic_store_explicit(&pool->queue.consumer_count, index + 1, memory_order_release); /* Pairs with each load. */
  }
  filch_thread *thread = NULL;
  worker->predecessor = worker->thread;
  const filch_status status = filch_worker_start_thread(worker->member, thread_main, worker, &thread);
  if (status != FILCH_OK) return status;
  worker->thread = thread;
  atomic_fetch_add_explicit(&pool->places.thread_count, 1, memory_order_relaxed);
  return FILCH_OK;
}

bool filch_place_put_to_work(filch_pool_worker *worker, filch_wakeup *wakeup) {
  if (filch_state_of(worker) == FILCH_THREADLESS && start_thread(worker) != FILCH_OK) {
    atomic_store_explicit(&worker->pool->places.has_start_failed, true, memory_order_relaxed);
    return false;
  }
  set_state(worker, FILCH_WORKING);
  *wakeup = filch_wait_queue_notify(&worker->returned);
  return true;
}

/* Returns whether the thread may end. */
static bool count_out_if_spare(filch_pool *pool) {
  _Atomic uint32_t *const count = &pool->places.thread_count;
  if (atomic_load_explicit(count, memory_order_relaxed) <= pool->config.workers) return false;
  atomic_fetch_sub_explicit(count, 1, memory_order_relaxed);
  return true;
}

/* ---- Giving the place up ---- */

/* After a worker has taken its place out of the scheduler's reach. */
static void look_once_more(const filch_pool_worker *place) {
  FILCH_RACE_POINT("place: given up");
  filch_places_pass_on(place->pool);
  filch_notify_if_work(place->member);
}

bool filch_place_retire(filch_pool_worker *self) {
  filch_pool *const pool = self->pool;
  FILCH_ASSERT(!self->member->is_counted); /* Notifications would go on counting on it. */
  FILCH_TSAN_RELEASE(self);
  filch_lock_acquire(&pool->places.lock);
  const bool is_spare = count_out_if_spare(pool);
  if (is_spare) set_state(self, FILCH_THREADLESS);
  filch_places_unlock(pool, is_spare ? filch_place_leave(self) : (filch_wakeup){0});
  if (is_spare) look_once_more(self);
  return is_spare;
}

/* Under the lock. False if the thread is to end instead. */
static bool await_own_place(filch_pool_worker *self) {
  filch_pool *const pool = self->pool;
  filch_deadline deadline = filch_pool_idle_deadline(pool);
  while (filch_state_of(self) == FILCH_RESTING && !filch_is_set(&pool->places.is_stopping)) {
    if (filch_wait_queue_wait(&self->returned, &pool->places.lock, deadline, false) == FILCH_OK) continue;
    deadline = FILCH_NO_DEADLINE;
    if (!count_out_if_spare(pool)) continue;
    const bool was_free = self->is_free;
    if (was_free) filch_place_mark_taken(self);
    set_state(self, FILCH_THREADLESS);
    if (was_free) filch_place_mark_free(self);
    return false;
  }
  return filch_state_of(self) == FILCH_WORKING;
}

/* Counters and traces show a resting worker as asleep. */
static bool rest(filch_pool_worker *self) {
  filch_count_event(self->member, FILCH_EVENT_SLEEP);
  if (filch_is_observed()) filch_observer.activity(FILCH_ASLEEP);
  filch_lock_acquire(&self->pool->places.lock);
  const bool has_place = filch_state_of(self) == FILCH_WORKING || await_own_place(self);
  filch_lock_release(&self->pool->places.lock);
  FILCH_TSAN_ACQUIRE(self);
  filch_count_event(self->member, FILCH_EVENT_WAKEUP);
  if (filch_is_observed()) filch_observer.wakeup(0);
  return has_place;
}

filch_hand_over filch_place_hand_over(filch_pool_worker *self, filch_borrower *borrower) {
  filch_pool *const pool = self->pool;
  FILCH_ASSERT(!self->member->is_counted); /* Notifications would go on counting on it. */
  FILCH_TSAN_RELEASE(self);
  filch_lock_acquire(&pool->places.lock);
  if (borrower == NULL) borrower = filch_first_borrower(&pool->places);
  if (borrower == NULL || !filch_borrower_can_take_place(borrower)) {
    filch_lock_release(&pool->places.lock);
    return FILCH_PLACE_KEPT;
  }
  set_state(self, FILCH_RESTING);
  filch_places_unlock(pool, filch_place_grant(self, borrower));
  look_once_more(self);
  const bool has_place = borrower->is_hosted ? filch_fibers()->host_turn(pool) : rest(self);
  return has_place ? FILCH_PLACE_REGAINED : FILCH_THREAD_MUST_END;
}

/* ---- The pool's life ---- */

static filch_status start_first_threads(filch_pool *pool) {
  filch_places *const places = &pool->places;
  const uint32_t count = pool->runtime->workers_made;
  if (!filch_queue_init(&pool->queue, count)) return FILCH_NO_MEMORY;
  places->workers = aligned_alloc(alignof(filch_pool_worker), count * sizeof *places->workers);
  if (places->workers == NULL) return FILCH_NO_MEMORY;
  filch_lock_acquire(&places->lock);
  for (uint32_t i = count; i-- > 0;) {
    filch_pool_worker *const worker = &places->workers[i];
    *worker = (filch_pool_worker){.pool = pool,
                                  .member = pool->runtime->workers[i],
                                  .state = FILCH_THREADLESS,
                                  .runner = {.pool = pool, .is_workers = true, .is_place_busy = &worker->runs_job}};
    filch_place_mark_free(worker);
  }
  size_t first_threads = pool->config.workers != 0 ? pool->config.workers : count;
  if (pool->config.lazy_start) first_threads = 1;
  filch_status status = FILCH_OK;
  for (size_t i = 0; i < first_threads && (status = start_thread(&places->workers[i])) == FILCH_OK; i++) {
    filch_place_mark_taken(&places->workers[i]);
    set_state(&places->workers[i], FILCH_WORKING);
  }
  filch_places_unlock(pool, (filch_wakeup){0});
  return status;
}

filch_status filch_places_start(filch_pool *pool) {
  const filch_pool_config *const config = &pool->config;
  const filch_runtime_config shape = {.workers = config->max_workers,
                                      .cpus = config->cpus,
                                      .cpu_count = config->cpu_count,
                                      .pinning = config->pinning,
                                      .fenced = config->fenced,
                                      .stack_size = config->stack_size,
                                      .hook_context = pool};
  const bool was_working = filch_pause_work();
  filch_status status = filch_runtime_assemble(&shape, FILCH_CLIENTS_RUNTIME, &pool->runtime);
  if (status == FILCH_OK) {
    pool->runtime->on_nobody_to_wake = filch_places_add_worker;
    status = start_first_threads(pool);
    if (status != FILCH_OK) filch_places_stop(pool);
    if (status != FILCH_OK) filch_places_free(pool);
  }
  filch_resume_work(was_working);
  return status;
}

void filch_places_stop(filch_pool *pool) {
  filch_places *const places = &pool->places;
  const bool was_working = filch_pause_work();
  filch_lock_acquire(&places->lock); /* No thread starts after this. */
  const uint32_t count = filch_queue_consumer_count(&pool->queue);
  filch_set_flag(&places->is_stopping, true);
  for (uint32_t i = 0; i < count; i++) filch_wake(filch_wait_queue_notify(&places->workers[i].returned));
  filch_lock_release(&places->lock);
  filch_wake_all_workers(pool->runtime);
  for (uint32_t i = 0; i < count; i++) {
    if (places->workers[i].thread != NULL) filch_thread_join(places->workers[i].thread);
  }
  filch_resume_work(was_working);
}

void filch_places_free(filch_pool *pool) {
  filch_runtime_free(pool->runtime);
  filch_queue_destroy(&pool->queue);
  free(pool->places.workers);
}
