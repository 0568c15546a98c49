#include "runtime/pool/workers.h"

#include <stdlib.h>

#include "deque/race_point.h"
#include "runtime/pool/future.h"
#include "runtime/pool/runner.h"
#include "runtime/scheduler/runtime.h"
#include "runtime/scheduler/sleep.h"
#include "runtime/scheduler/worker.h"

/* A worker that is quicker than its submitter would otherwise leave after every few jobs, and need a notification. */
enum {
  STREAK_TO_LINGER = 4, /* After this many jobs, it looks again a few times before it leaves. */
  STREAK_TO_YIELD = 64, /* After this many it also yields, in case it has the submitter's CPU. */
  MOST_LOOKS = 4,
  LOOK_INTERVAL_NS = 2500
};

/* Each flag that ends a worker's wait is sequentially consistent, as filch_wait requires. */
static bool is_set(const _Atomic bool *flag) { return atomic_load_explicit(flag, memory_order_seq_cst); }

static bool take(_Atomic bool *flag) {
  return is_set(flag) && atomic_exchange_explicit(flag, false, memory_order_seq_cst);
}

bool filch_pool_must_notify(const filch_pool *pool) {
  return !is_set(&pool->wants_worker) || atomic_load_explicit(&pool->workers.has_start_failed, memory_order_relaxed);
}

void filch_pool_notify(filch_pool *pool) {
  (void)take(&pool->workers.has_start_failed);
  atomic_store_explicit(&pool->wants_worker, true, memory_order_seq_cst);
  filch_notify(pool->runtime, NULL);
}

/* ---- Running jobs ---- */

/* Ends the runner's job, if it has one, and takes the next, all under one lock. Returns whether it has a job now. */
static bool advance(filch_runner *runner, bool wants_job) {
  filch_pool *const pool = runner->pool;
  filch_lock_acquire(&pool->queue.head_lock);
  const bool had_job = runner->link != NULL;
  if (had_job) filch_runner_count(runner);
  const bool has_job = wants_job && filch_queue_pop(&pool->queue, &runner->entry);
  if (has_job) {
    filch_runner_activate(runner, FILCH_OK);
  } else if (had_job) {
    filch_runner_deactivate(runner);
  }
  /* This job may block, so those behind it need another worker. */
  const bool must_notify = !is_set(&pool->wants_worker) && !filch_queue_is_empty(&pool->queue);
  filch_pool_unlock_head(pool);
  FILCH_RACE_POINT("pool: advanced");
  if (must_notify) filch_pool_notify(pool);
  return has_job;
}

static bool linger(filch_runner *runner, uint64_t streak) {
  for (uint32_t look = 0; look < MOST_LOOKS && streak >= STREAK_TO_LINGER; look++) {
    const int64_t end_ns = filch_clock_ns() + LOOK_INTERVAL_NS;
    if (streak >= STREAK_TO_YIELD) filch_cpu_yield();
    while (filch_clock_ns() < end_ns) filch_cpu_relax();
    if (advance(runner, true)) return true;
  }
  return false;
}

/* Looks at one other worker a call, and stays with that worker for as long as it has tasks. */
static bool sees_tasks(filch_pool_worker *self) {
  const filch_runtime *const runtime = self->pool->runtime;
  const filch_member *const other = runtime->workers[self->next_watched];
  if (other != self->member && !filch_member_is_quiet(other)) return true;
  if (++self->next_watched == runtime->worker_places) self->next_watched = 0;
  return false;
}

/* Runs jobs until there are none, or until tasks or fibers are due a turn. Returns whether tasks are. */
static bool run_jobs(filch_pool_worker *self) {
  filch_pool *const pool = self->pool;
  filch_runner runner = {.pool = pool, .has_blank_scope = true};
  bool are_tasks_due = false;
  bool has_job = advance(&runner, true);
  for (uint64_t streak = 1; has_job; streak++) {
    const filch_future *const future = runner.entry.future;
    if (future != NULL && future->fiber != NULL) {
      filch_fibers()->begin(future->fiber, &runner);
    } else {
      filch_runner_perform(&runner);
    }
    if (filch_pool_is_inherited(pool)) return false; /* The job forked, and the other jobs are the parent's. */
    are_tasks_due = sees_tasks(self);
    const bool stays = !are_tasks_due && !is_set(&self->has_ready_fibers);
    has_job = advance(&runner, stays) || (stays && linger(&runner, streak));
  }
  return are_tasks_due;
}

/* ---- The loop ---- */

static bool is_wanted(const void *worker) {
  const filch_pool_worker *const self = worker;
  return is_set(&self->pool->wants_worker) || is_set(&self->has_ready_fibers) ||
         is_set(&self->pool->workers.is_stopping);
}

/* Under the lock. */
static void list_threadless(filch_pool_worker *worker) {
  filch_pool_workers *const workers = &worker->pool->workers;
  worker->is_threadless = true;
  worker->next_threadless = workers->threadless;
  workers->threadless = worker;
  /* Pairs with a notification: it sees this, or the retiring thread's last look sees its work. */
  atomic_store_explicit(&worker->pool->runtime->may_add_worker, true, memory_order_seq_cst);
}

static bool retire(filch_pool_worker *self) {
  filch_pool *const pool = self->pool;
  filch_pool_workers *const workers = &pool->workers;
  filch_lock_acquire(&workers->lock);
  const bool is_spare = atomic_load_explicit(&workers->thread_count, memory_order_relaxed) > pool->config.workers &&
                        atomic_load_explicit(&self->fiber_count, memory_order_relaxed) == 0;
  if (is_spare) {
    atomic_fetch_sub_explicit(&workers->thread_count, 1, memory_order_relaxed);
    list_threadless(self);
  }
  filch_lock_release(&workers->lock);
  if (!is_spare) return false;
  if (is_set(&pool->wants_worker)) filch_notify(pool->runtime, NULL);
  filch_notify_if_work(self->member);
  return true;
}

static void serve(void *worker) {
  filch_pool_worker *const self = worker;
  filch_pool *const pool = self->pool;
  const int64_t idle_ns = pool->config.max_workers > pool->config.workers ? pool->config.idle_ns : 0;
  filch_wait wait = {.is_over = is_wanted, .condition = self, .most_sleep_ns = idle_ns};
  filch_become_worker(pool);
  do {
    const bool is_idle = !filch_work_until(self->member, &wait);
    if (is_idle && retire(self)) return;
    wait.most_sleep_ns = is_idle ? 0 : idle_ns;
    const bool was_working = filch_pause_work();
    const bool are_tasks_due = take(&pool->wants_worker) && run_jobs(self);
    if (filch_pool_is_inherited(pool)) return;
    if (take(&self->has_ready_fibers)) filch_fibers()->run_ready(pool, self->member->worker_index);
    filch_resume_work(was_working);
    if (filch_pool_is_inherited(pool)) return;
    if (are_tasks_due) (void)filch_try_to_steal(self->member);
  } while (!is_set(&pool->workers.is_stopping));
}

static void worker_main(void *worker) {
  filch_pool_worker *const self = worker;
  if (self->predecessor != NULL) filch_thread_join(self->predecessor);
  filch_worker_main(self->member, serve, self);
}

/* ---- Threads ---- */

/* Under the lock. Starts a thread for the first threadless worker. */
static filch_status start_thread(filch_pool *pool) {
  filch_pool_workers *const workers = &pool->workers;
  filch_pool_worker *const worker = workers->threadless;
  filch_thread *thread = NULL;
  worker->predecessor = worker->thread;
  const filch_status status = filch_worker_start_thread(worker->member, worker_main, worker, &thread);
  if (status != FILCH_OK) return status;
  worker->thread = thread;
  worker->is_threadless = false;
  workers->threadless = worker->next_threadless;
  atomic_fetch_add_explicit(&workers->thread_count, 1, memory_order_relaxed);
  atomic_store_explicit(&pool->runtime->may_add_worker, workers->threadless != NULL, memory_order_relaxed);
  return FILCH_OK;
}

static void add_worker(void *context) {
  filch_pool *const pool = context;
  filch_pool_workers *const workers = &pool->workers;
  filch_lock_acquire(&workers->lock);
  filch_pool_worker *const worker = is_set(&workers->is_stopping) ? NULL : workers->threadless;
  if (worker != NULL && filch_searcher_reserve(worker->member)) {
    FILCH_RACE_POINT("wake: about to start a thread");
    if (start_thread(pool) != FILCH_OK) {
      atomic_store_explicit(&workers->has_start_failed, true, memory_order_relaxed);
      filch_searcher_cancel(worker->member);
    }
  }
  filch_lock_release(&workers->lock);
}

static filch_status start_first_threads(filch_pool *pool) {
  filch_pool_workers *const workers = &pool->workers;
  const uint32_t count = pool->runtime->worker_places;
  workers->all = aligned_alloc(alignof(filch_pool_worker), count * sizeof *workers->all);
  if (workers->all == NULL) return FILCH_NO_MEMORY;
  filch_lock_acquire(&workers->lock);
  for (uint32_t i = count; i-- > 0;) {
    workers->all[i] = (filch_pool_worker){.pool = pool, .member = pool->runtime->workers[i]};
    list_threadless(&workers->all[i]);
  }
  size_t first_threads = pool->config.workers != 0 ? pool->config.workers : count;
  if (pool->config.lazy_start) first_threads = 1;
  filch_status status = FILCH_OK;
  for (size_t i = 0; i < first_threads && status == FILCH_OK; i++) status = start_thread(pool);
  filch_lock_release(&workers->lock);
  return status;
}

filch_status filch_pool_workers_start(filch_pool *pool) {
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
    if (status != FILCH_OK) filch_pool_workers_stop(pool);
  }
  filch_resume_work(was_working);
  return status;
}

void filch_pool_workers_stop(filch_pool *pool) {
  filch_pool_workers *const workers = &pool->workers;
  const bool was_working = filch_pause_work();
  filch_lock_acquire(&workers->lock); /* No thread starts after this. */
  atomic_store_explicit(&workers->is_stopping, true, memory_order_seq_cst);
  filch_lock_release(&workers->lock);
  filch_wake_all_workers(pool->runtime);
  for (uint32_t i = 0; workers->all != NULL && i < pool->runtime->worker_places; i++) {
    if (workers->all[i].thread != NULL) filch_thread_join(workers->all[i].thread);
  }
  filch_runtime_free(pool->runtime);
  free(workers->all);
  filch_resume_work(was_working);
}

/* ---- Fibers ---- */

static uint32_t fibers_of(const filch_pool_worker *worker) {
  return atomic_load_explicit(&worker->fiber_count, memory_order_relaxed);
}

/* The newest sleeper is woken first, so without this one worker would get all the fibers that come singly. */
filch_pool_worker *filch_pool_choose_home(filch_pool_worker *self) {
  filch_pool_workers *const workers = &self->pool->workers;
  filch_pool_worker *const other = &workers->all[self->next_home++ % self->pool->runtime->worker_places];
  if (fibers_of(other) < fibers_of(self) && atomic_load_explicit(&other->member->is_parked, memory_order_relaxed)) {
    filch_lock_acquire(&workers->lock);
    const bool has_thread = !other->is_threadless;
    if (has_thread) atomic_fetch_add_explicit(&other->fiber_count, 1, memory_order_relaxed);
    filch_lock_release(&workers->lock);
    if (has_thread) return other;
  }
  atomic_fetch_add_explicit(&self->fiber_count, 1, memory_order_relaxed);
  return self;
}
