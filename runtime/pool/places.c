/* The scheduler wakes only the workers that sleep in it. While any other place exists, `may_add_worker` has it call
 * add_worker() when it finds none. A notification that came before that flag was set has been dropped, so whoever takes
 * a place out of the scheduler's reach looks for work once more afterwards. tests/models/pool.pml checks this. */
#include "runtime/pool/places.h"

#include <stdlib.h>

#include "deque/assertion.h"
#include "deque/race_point.h"
#include "runtime/lifecycle/runtime.h"
#include "runtime/lifecycle/worker.h"
#include "runtime/platform/clock.h"
#include "runtime/pool/workers.h"
#include "runtime/scheduler/sleep.h"

/* Idle threads poll these flags, so each is written only when it changes. */
static void set_flag(_Atomic bool *flag, bool value) {
  if (filch_is_set(flag) != value) atomic_store_explicit(flag, value, memory_order_seq_cst);
}

static filch_worker_state state_of(const filch_pool_worker *worker) {
  return atomic_load_explicit(&worker->state, memory_order_relaxed);
}

static bool are_all_lent(const filch_pool *pool) {
  return atomic_load_explicit(&pool->places.lent_count, memory_order_relaxed) == pool->runtime->worker_places;
}

bool filch_place_is_open(const filch_pool_worker *place) {
  return state_of(place) != FILCH_LENDING || (!place->is_reserved && are_all_lent(place->pool));
}

/* ---- Under the lock ---- */

static void set_state(filch_pool_worker *worker, filch_worker_state state) {
  _Atomic uint32_t *const lent_count = &worker->pool->places.lent_count;
  if (state_of(worker) == FILCH_LENDING) atomic_fetch_sub_explicit(lent_count, 1, memory_order_relaxed);
  if (state == FILCH_LENDING) atomic_fetch_add_explicit(lent_count, 1, memory_order_relaxed);
  atomic_store_explicit(&worker->state, state, memory_order_relaxed);
}

static filch_pool_worker *first_free(const filch_places *places, filch_worker_state last_state) {
  for (uint32_t state = 0; state <= last_state; state++) {
    if (places->free[state].first != NULL) return FILCH_ELEMENT_OF(places->free[state].first, filch_pool_worker);
  }
  return NULL;
}

static bool is_free(const filch_pool_worker *worker) {
  return state_of(worker) != FILCH_WORKING && !worker->is_borrowed;
}

/* Each state has its own list. A resting worker joins the back of its list, which spreads fibers over the places. A
 * threadless worker joins the front, which keeps indices low. */
static void list_free(filch_pool_worker *worker) {
  FILCH_ASSERT(is_free(worker));
  filch_list *const list = &worker->pool->places.free[state_of(worker)];
  filch_list_insert_after(list, state_of(worker) == FILCH_THREADLESS ? NULL : list->last, &worker->link);
}

static void unlist_free(filch_pool_worker *worker) {
  FILCH_ASSERT(is_free(worker));
  filch_list_remove(&worker->pool->places.free[state_of(worker)], &worker->link);
}

static filch_pool_worker *first_claimed(const filch_pool *pool, const filch_borrower *borrower) {
  for (size_t word = 0; word < filch_claim_words(pool->runtime->worker_places); word++) {
    for (uint64_t bits = borrower->claims[word]; bits != 0; bits &= bits - 1) {
      filch_pool_worker *const place = &pool->places.workers[64 * word + (size_t)__builtin_ctzll(bits)];
      if (state_of(place) == FILCH_LENDING && is_free(place)) return place;
    }
  }
  return NULL;
}

static filch_pool_worker *first_open(const filch_pool *pool) {
  for (filch_link *link = pool->places.free[FILCH_LENDING].first; link != NULL; link = link->next) {
    filch_pool_worker *const place = FILCH_ELEMENT_OF(link, filch_pool_worker);
    if (filch_place_is_open(place)) return place;
  }
  return NULL;
}

/* A free lent place, and a waiting borrower that may use it. Both are null if there is no such pair. */
typedef struct loan {
  filch_pool_worker *place;
  filch_borrower *borrower;
} loan;

static loan find_loan(const filch_pool *pool) {
  if (filch_list_is_empty(&pool->places.free[FILCH_LENDING])) return (loan){0};
  filch_pool_worker *const open = are_all_lent(pool) ? first_open(pool) : NULL;
  for (filch_link *link = pool->places.borrowers.first; link != NULL; link = link->next) {
    filch_borrower *const borrower = FILCH_ELEMENT_OF(link, filch_borrower);
    filch_pool_worker *const place = open != NULL ? open : first_claimed(pool, borrower);
    if (place != NULL) return (loan){place, borrower};
  }
  return (loan){0};
}

static void update_flags(filch_pool *pool) {
  filch_places *const places = &pool->places;
  FILCH_ASSERT(filch_list_is_empty(&places->borrowers) || first_free(places, FILCH_THREADLESS) == NULL);
  set_flag(&places->has_borrowers, !filch_list_is_empty(&places->borrowers));
  set_flag(&pool->runtime->may_add_worker,
           first_free(places, FILCH_THREADLESS) != NULL || find_loan(pool).place != NULL ||
               (places->borrowed_count > 0 && !filch_is_set(&places->is_worker_wanted)));
}

static void unlock(filch_pool *pool, filch_wakeup wakeup) {
  update_flags(pool);
  filch_unlock_and_wake(&pool->places.lock, wakeup);
}

static filch_pool_worker *place_of(const filch_borrower *borrower) {
  return atomic_load_explicit(&borrower->place, memory_order_relaxed);
}

/* A request may come late, when the borrower has already run the fiber that it was for, and has retired. */
static bool can_take_place(const filch_borrower *borrower) {
  return place_of(borrower) == NULL && !borrower->is_dismissed;
}

static void stop_waiting(filch_places *places, filch_borrower *borrower) {
  if (borrower->is_waiting) filch_list_remove(&places->borrowers, &borrower->link);
  borrower->is_waiting = false;
}

static filch_wakeup grant(filch_pool_worker *place, filch_borrower *borrower) {
  filch_places *const places = &place->pool->places;
  FILCH_ASSERT(is_free(place) && can_take_place(borrower));
  stop_waiting(places, borrower);
  place->is_borrowed = true;
  places->borrowed_count++;
  atomic_store_explicit(&borrower->place, place, memory_order_relaxed);
  return filch_wait_queue_notify(&borrower->granted);
}

/* For a place that has just become free. */
static filch_wakeup grant_or_list(filch_pool_worker *place) {
  filch_link *const first = place->pool->places.borrowers.first;
  if (first != NULL && state_of(place) != FILCH_LENDING) return grant(place, FILCH_ELEMENT_OF(first, filch_borrower));
  list_free(place);
  return (filch_wakeup){0};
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

/* Gives a free place, which is in no list, to its worker. False if that needed a thread, which did not start. */
static bool put_to_work(filch_pool_worker *worker, filch_wakeup *wakeup) {
  if (state_of(worker) == FILCH_THREADLESS && start_thread(worker) != FILCH_OK) {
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

/* ---- Finding a worker for new work ---- */

/* Under the lock, when no worker is idle. */
static void grant_lent_places(filch_pool *pool) {
  for (loan next = find_loan(pool); next.place != NULL; next = find_loan(pool)) {
    unlist_free(next.place);
    filch_wake(grant(next.place, next.borrower));
  }
}

/* The scheduler's `on_nobody_to_wake`. */
static void add_worker(void *context) {
  filch_pool *const pool = context;
  filch_places *const places = &pool->places;
  filch_wakeup wakeup = {0};
  filch_lock_acquire(&places->lock);
  filch_pool_worker *const worker = filch_is_set(&places->is_stopping) ? NULL : first_free(places, FILCH_THREADLESS);
  bool is_answered = worker != NULL;
  if (worker != NULL && filch_searcher_reserve(worker->member)) {
    FILCH_RACE_POINT("wake: about to start a thread");
    unlist_free(worker);
    is_answered = put_to_work(worker, &wakeup);
    if (!is_answered) list_free(worker);
    if (!is_answered) filch_searcher_cancel(worker->member);
  }
  grant_lent_places(pool);
  if (!is_answered && places->borrowed_count > 0) set_flag(&places->is_worker_wanted, true);
  unlock(pool, wakeup);
}

void filch_places_pass_on(filch_pool *pool) {
  if (filch_pool_has_demand(pool) || filch_is_set(&pool->places.has_borrowers)) filch_notify(pool->runtime, NULL);
}

/* After a worker has taken its place out of the scheduler's reach. */
static void look_once_more(const filch_pool_worker *place) {
  FILCH_RACE_POINT("place: given up");
  filch_places_pass_on(place->pool);
  filch_notify_if_work(place->member);
}

/* A job with a context has a scope too, but not one with a subject. */
static bool runs_stolen_task(const filch_member *worker) {
  for (const filch_scope *scope = filch_scope_of(worker); scope != NULL; scope = scope->outer) {
    if (atomic_load_explicit(&scope->subject, memory_order_relaxed) != NULL) return true;
  }
  return false;
}

bool filch_places_has_idle(const filch_pool *pool, bool counts_threadless) {
  for (uint32_t i = 0; i < pool->runtime->worker_places; i++) {
    const filch_pool_worker *const worker = &pool->places.workers[i];
    /* Each load pairs with a store that follows the taking of work, so the caller then sees that it has been taken. */
    const bool is_busy = atomic_load_explicit(&worker->runs_job, memory_order_acquire) ||
                         atomic_load_explicit(&worker->runs_fiber, memory_order_acquire) ||
                         runs_stolen_task(worker->member);
    if (!is_busy && (counts_threadless || state_of(worker) != FILCH_THREADLESS)) return true;
  }
  return false;
}

/* ---- A worker's thread ---- */

bool filch_place_retire(filch_pool_worker *self) {
  filch_pool *const pool = self->pool;
  FILCH_ASSERT(!self->member->is_counted); /* Notifications would go on counting on it. */
  FILCH_TSAN_RELEASE(self);
  filch_lock_acquire(&pool->places.lock);
  const bool is_spare = count_out_if_spare(pool);
  if (is_spare) set_state(self, FILCH_THREADLESS);
  unlock(pool, is_spare ? grant_or_list(self) : (filch_wakeup){0});
  if (is_spare) look_once_more(self);
  return is_spare;
}

/* Under the lock. False if the thread is to end instead. */
static bool await_own_place(filch_pool_worker *self) {
  filch_pool *const pool = self->pool;
  filch_deadline deadline = filch_pool_idle_deadline(pool);
  while (state_of(self) == FILCH_RESTING && !filch_is_set(&pool->places.is_stopping)) {
    if (filch_wait_queue_wait(&self->returned, &pool->places.lock, deadline, false) == FILCH_OK) continue;
    deadline = FILCH_NO_DEADLINE;
    if (!count_out_if_spare(pool)) continue;
    if (is_free(self)) unlist_free(self);
    set_state(self, FILCH_THREADLESS);
    if (is_free(self)) list_free(self);
    return false;
  }
  return state_of(self) == FILCH_WORKING;
}

/* Counters and traces show a resting worker as asleep. */
static bool rest(filch_pool_worker *self) {
  filch_count_event(self->member, FILCH_EVENT_SLEEP);
  if (filch_is_observed()) filch_observer.activity(FILCH_ASLEEP);
  filch_lock_acquire(&self->pool->places.lock);
  const bool has_place = state_of(self) == FILCH_WORKING || await_own_place(self);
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
  filch_link *const first = pool->places.borrowers.first;
  if (borrower == NULL && first != NULL) borrower = FILCH_ELEMENT_OF(first, filch_borrower);
  if (borrower == NULL || !can_take_place(borrower)) {
    filch_lock_release(&pool->places.lock);
    return FILCH_PLACE_KEPT;
  }
  set_state(self, FILCH_RESTING);
  unlock(pool, grant(self, borrower));
  look_once_more(self);
  return rest(self) ? FILCH_PLACE_REGAINED : FILCH_THREAD_MUST_END;
}

void filch_place_lend(filch_pool_worker *self, bool is_reserved) {
  FILCH_TSAN_RELEASE(self);
  filch_lock_acquire(&self->pool->places.lock);
  self->is_reserved = is_reserved;
  set_state(self, FILCH_LENDING);
  unlock(self->pool, grant_or_list(self));
  filch_places_pass_on(self->pool);
}

void filch_place_reclaim(filch_pool_worker *self) {
  filch_places *const places = &self->pool->places;
  filch_lock_acquire(&places->lock);
  if (self->is_borrowed) {
    set_flag(&self->is_recalled, true);
    while (state_of(self) != FILCH_WORKING) {
      (void)filch_wait_queue_wait(&self->returned, &places->lock, FILCH_NO_DEADLINE, false);
    }
  } else {
    unlist_free(self);
    set_state(self, FILCH_WORKING);
  }
  filch_lock_release(&places->lock);
  FILCH_TSAN_ACQUIRE(self);
}

/* ---- Borrowers ---- */

/* Under the lock. Grants the borrower a free place that is not lent, or else has it wait for one. */
static filch_wakeup find_place(filch_places *places, filch_borrower *borrower) {
  filch_pool_worker *const preferred = borrower->preferred;
  filch_pool_worker *const place =
      is_free(preferred) && state_of(preferred) != FILCH_LENDING ? preferred : first_free(places, FILCH_THREADLESS);
  if (place != NULL) {
    unlist_free(place);
    return grant(place, borrower);
  }
  borrower->is_waiting = true;
  filch_list_append(&places->borrowers, &borrower->link);
  return (filch_wakeup){0};
}

bool filch_place_request(filch_pool *pool, filch_borrower *borrower) {
  filch_lock_acquire(&pool->places.lock);
  const bool is_new = can_take_place(borrower) && !borrower->is_waiting;
  const filch_wakeup wakeup = is_new ? find_place(&pool->places, borrower) : (filch_wakeup){0};
  const bool must_wait = borrower->is_waiting;
  unlock(pool, wakeup);
  if (is_new && must_wait) filch_notify(pool->runtime, NULL);
  return is_new && !must_wait;
}

void filch_place_set_claim(filch_pool_worker *place, filch_borrower *borrower, bool has_claim) {
  filch_pool *const pool = place->pool;
  const uint32_t index = place->member->worker_index;
  const uint64_t bit = UINT64_C(1) << index % 64;
  filch_lock_acquire(&pool->places.lock);
  uint64_t *const word = &borrower->claims[index / 64];
  *word = has_claim ? *word | bit : *word & ~bit;
  const bool is_waiting = borrower->is_waiting;
  unlock(pool, (filch_wakeup){0});
  if (is_waiting) filch_notify(pool->runtime, NULL);
}

filch_pool_worker *filch_place_await(filch_pool *pool, filch_borrower *self, filch_deadline deadline) {
  filch_places *const places = &pool->places;
  filch_lock_acquire(&places->lock);
  filch_status status = FILCH_OK;
  while (status == FILCH_OK && place_of(self) == NULL && !self->is_dismissed) {
    status = filch_wait_queue_wait(&self->granted, &places->lock, deadline, false);
  }
  filch_pool_worker *const place = place_of(self);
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
  set_flag(&pool->places.is_worker_wanted, false);
  unlock(pool, (filch_wakeup){0});
  FILCH_RACE_POINT("place: want cleared");
  if (is_plain_job_next(pool) || filch_pool_has_tasks(pool)) filch_notify(pool->runtime, NULL);
  return filch_is_set(&pool->places.is_worker_wanted);
}

bool filch_place_is_needed(filch_pool_worker *place) {
  filch_places *const places = &place->pool->places;
  if (filch_is_set(&place->is_recalled)) return true;
  const bool needs_worker = filch_is_set(&places->is_worker_wanted) && state_of(place) != FILCH_LENDING &&
                            confirm_worker_is_wanted(place->pool);
  return needs_worker || filch_is_set(&places->has_borrowers);
}

void filch_place_give_back(filch_pool *pool, filch_borrower *self, bool needs_another) {
  filch_places *const places = &pool->places;
  filch_pool_worker *const place = place_of(self);
  FILCH_TSAN_RELEASE(place);
  filch_lock_acquire(&places->lock);
  FILCH_ASSERT(place->is_borrowed && state_of(place) != FILCH_WORKING);
  atomic_store_explicit(&self->place, NULL, memory_order_relaxed);
  place->is_borrowed = false;
  places->borrowed_count--;
  _Atomic bool *const request = state_of(place) == FILCH_LENDING ? &place->is_recalled : &places->is_worker_wanted;
  filch_wakeup wakeup = {0};
  if (filch_is_set(request) && put_to_work(place, &wakeup)) {
    set_flag(request, false);
  } else {
    wakeup = grant_or_list(place);
  }
  if (needs_another && can_take_place(self)) filch_wake(find_place(places, self));
  unlock(pool, wakeup);
  FILCH_RACE_POINT("place: given back");
  filch_places_pass_on(pool);
}

bool filch_borrower_dismiss(filch_pool *pool, filch_borrower *borrower, bool unless_holding) {
  filch_lock_acquire(&pool->places.lock);
  const bool is_dismissed = !unless_holding || place_of(borrower) == NULL;
  borrower->is_dismissed = is_dismissed;
  stop_waiting(&pool->places, borrower);
  unlock(pool, filch_wait_queue_notify(&borrower->granted));
  return is_dismissed;
}

void filch_borrower_readmit(filch_pool *pool, filch_borrower *borrower) {
  filch_lock_acquire(&pool->places.lock);
  borrower->is_dismissed = false;
  filch_lock_release(&pool->places.lock);
}

/* ---- The pool's life ---- */

static filch_status start_first_threads(filch_pool *pool) {
  filch_places *const places = &pool->places;
  const uint32_t count = pool->runtime->worker_places;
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
    list_free(worker);
  }
  size_t first_threads = pool->config.workers != 0 ? pool->config.workers : count;
  if (pool->config.lazy_start) first_threads = 1;
  filch_status status = FILCH_OK;
  for (size_t i = 0; i < first_threads && (status = start_thread(&places->workers[i])) == FILCH_OK; i++) {
    unlist_free(&places->workers[i]);
    set_state(&places->workers[i], FILCH_WORKING);
  }
  unlock(pool, (filch_wakeup){0});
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
  filch_status status = filch_runtime_assemble(&shape, false, &pool->runtime);
  if (status == FILCH_OK) {
    pool->runtime->on_nobody_to_wake = add_worker;
    status = start_first_threads(pool);
    if (status != FILCH_OK) filch_places_stop(pool);
  }
  filch_resume_work(was_working);
  return status;
}

void filch_places_stop(filch_pool *pool) {
  filch_places *const places = &pool->places;
  const bool was_working = filch_pause_work();
  filch_lock_acquire(&places->lock); /* No thread starts after this. */
  const uint32_t count = filch_queue_consumer_count(&pool->queue);
  set_flag(&places->is_stopping, true);
  for (uint32_t i = 0; i < count; i++) filch_wake(filch_wait_queue_notify(&places->workers[i].returned));
  filch_lock_release(&places->lock);
  filch_wake_all_workers(pool->runtime);
  for (uint32_t i = 0; i < count; i++) {
    if (places->workers[i].thread != NULL) filch_thread_join(places->workers[i].thread);
  }
  filch_runtime_free(pool->runtime);
  filch_queue_destroy(&pool->queue);
  free(places->workers);
  filch_resume_work(was_working);
}
