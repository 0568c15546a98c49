#include "runtime/pool/runner.h"

#include <filch/context.h>
#include <stdlib.h>

#include "deque/race_point.h"
#include "deque/tsan.h"
#include "runtime/observe/trace.h"
#include "runtime/platform/clock.h"
#include "runtime/platform/futex.h"
#include "runtime/pool/backpressure.h"
#include "runtime/pool/future.h"

/* A worker's pool cannot be told from its current runtime, since a job may enter another. */
static _Thread_local const filch_pool *own_pool __attribute__((tls_model("initial-exec")));

static bool was_run(const filch_runner *runner) {
  return runner->outcome == FILCH_OK || runner->outcome == FILCH_FAILED;
}

void filch_become_worker(const filch_pool *pool) { own_pool = pool; }

static bool is_within(const filch_pool *pool, bool counts_dropped_jobs) {
  for (const filch_runner *runner = filch_self.runner; runner != NULL; runner = runner->outer) {
    if (runner->pool == pool && (counts_dropped_jobs || was_run(runner))) return true;
  }
  return false;
}

bool filch_works_for(const filch_pool *pool) { return own_pool == pool || is_within(pool, false); }

bool filch_is_inside(const filch_pool *pool) { return own_pool == pool || is_within(pool, true); }

bool filch_is_ending(const filch_future *future) {
  for (const filch_runner *runner = filch_self.runner; runner != NULL; runner = runner->outer) {
    if (runner->entry.future == future) return true;
  }
  return false;
}

void filch_runner_activate(filch_runner *runner, filch_status fate) {
  filch_pool *const pool = runner->pool;
  runner->outcome = atomic_load_explicit(&pool->should_stop, memory_order_relaxed) ? FILCH_CANCELLED : fate;
  if (runner->link != NULL) return;
  runner->next = pool->runners;
  if (runner->next != NULL) runner->next->link = &runner->next;
  runner->link = &pool->runners;
  pool->runners = runner;
  pool->active++;
}

void filch_runner_deactivate(filch_runner *runner) {
  *runner->link = runner->next;
  if (runner->next != NULL) runner->next->link = runner->link;
  runner->link = NULL;
  runner->pool->active--;
}

void filch_runner_hand_over(filch_runner *runner, filch_runner *successor) {
  *successor = (filch_runner){.entry = runner->entry, .pool = runner->pool, .has_blank_scope = true, .is_fiber = true};
  filch_runner_deactivate(runner);
  filch_runner_activate(successor, runner->outcome);
}

static int run_timed(filch_runner *runner) {
  const int64_t start_ns = filch_clock_ns();
  const int error = runner->entry.job(runner->entry.argument);
  runner->ran_ns = filch_clock_ns() - start_ns;
  runner->waited_ns = start_ns - runner->entry.accepted_ns;
  return error;
}

static bool has_waiter(const filch_entry *entry) { return entry->future != NULL && entry->future->is_held; }

static int run_between_hooks(filch_runner *runner) {
  const filch_pool_config *const config = &runner->pool->config;
  const filch_entry *const entry = &runner->entry;
  if (config->before_job != NULL) config->before_job(entry->argument, config->hook_context);
  const int error = config->timing ? run_timed(runner) : entry->job(entry->argument);
  if (config->after_job != NULL) config->after_job(entry->argument, error, config->hook_context);
  if (error == 0) return 0;
  runner->outcome = FILCH_FAILED;
  if (!has_waiter(entry) && config->on_error != NULL) config->on_error(entry->argument, error, config->hook_context);
  return error;
}

__attribute__((noinline)) static int run_recorded(filch_runner *runner) {
  const filch_entry *const entry = &runner->entry;
  const int64_t start_ns = filch_clock_ns();
  filch_frame frame;
  filch_frame_begin(&frame, *entry->start_path);
  const int error = run_between_hooks(runner);
  const filch_branch job =
      filch_frame_end(&frame, (filch_site_key){.kind = FILCH_SITE_JOB, .function = (uintptr_t)entry->job});
  if (!runner->is_fiber) filch_trace_job((uintptr_t)entry->job, start_ns);
  /* Its work goes to only one of those who may wait for it. */
  if (entry->future != NULL) filch_join_point_add(&entry->future->join_point, job);
  filch_join_point_add(&runner->pool->join_point, has_waiter(entry) ? (filch_branch){.end = job.end} : job);
  return error;
}

static void end_job(void *argument) {
  filch_runner *const runner = argument;
  const filch_entry *const entry = &runner->entry;
  int error = 0;
  if (runner->outcome == FILCH_OK) {
    error = entry->start_path != NULL && filch_is_observed() ? run_recorded(runner) : run_between_hooks(runner);
  } else if (entry->clean_up != NULL) {
    entry->clean_up(entry->argument);
  }
  if (entry->future != NULL && !filch_pool_is_inherited(runner->pool)) {
    filch_future_resolve(entry->future, runner->outcome, error);
  }
}

void filch_runner_perform(filch_runner *runner) {
  FILCH_TSAN_ACQUIRE(runner->entry.start_path);
  const filch_float_mode own_mode = filch_float_mode_get();
  if (runner->entry.float_mode != own_mode) filch_float_mode_set(runner->entry.float_mode);
  runner->outer = filch_self.runner;
  filch_self.runner = runner;
  if (runner->has_blank_scope && runner->entry.context == NULL) {
    FILCH_DETAIL_CHECK_CALL(end_job(runner));
  } else {
    filch_context_run(runner->entry.context, end_job, runner);
  }
  filch_self.runner = runner->outer;
  if (runner->entry.start_path != NULL) free(runner->entry.start_path);
  if (filch_float_mode_get() != own_mode) filch_float_mode_set(own_mode);
  FILCH_TSAN_RELEASE(runner->pool);
  FILCH_RACE_POINT("pool: job performed");
}

static void record(uint64_t *histogram, int64_t time_ns) {
  const int bucket = time_ns > 0 ? 63 - __builtin_clzll((uint64_t)time_ns) : 0;
  histogram[bucket < FILCH_POOL_BUCKETS ? bucket : FILCH_POOL_BUCKETS - 1]++;
}

void filch_runner_count(const filch_runner *runner) {
  filch_pool *const pool = runner->pool;
  if (!was_run(runner)) {
    ++*(runner->outcome == FILCH_DISCARDED ? &pool->discarded : &pool->cancelled);
    return;
  }
  ++*(runner->outcome == FILCH_OK ? &pool->completed : &pool->failed);
  if (!pool->config.timing) return;
  record(pool->queue_wait, runner->waited_ns);
  record(pool->run_time, runner->ran_ns);
}

void filch_runner_run_to_end(filch_runner *runner) {
  filch_runner_perform(runner);
  if (filch_pool_is_inherited(runner->pool)) return; /* The job forked, and the lock may be held for good. */
  filch_lock_acquire(&runner->pool->queue.head_lock);
  filch_runner_count(runner);
  filch_runner_deactivate(runner);
  filch_pool_unlock_head(runner->pool);
}

void filch_runner_run_to_end_here(filch_runner *runner) {
  if (runner->outcome == FILCH_OK && filch_fibers() != NULL) {
    filch_fibers()->run_in_place(runner);
  } else {
    filch_runner_run_to_end(runner);
  }
}

void filch_pool_unlock_head(filch_pool *pool) {
  _Atomic uint32_t *const room =
      filch_queue_removed(&pool->queue) >= pool->notify_at ? filch_notify_submitter(pool) : NULL;
  _Atomic uint32_t *idleness = NULL;
  if (pool->is_awaited && pool->runners == NULL && filch_queue_is_empty(&pool->queue)) {
    pool->is_awaited = false;
    idleness = &pool->idle_count;
    atomic_fetch_add_explicit(idleness, 1, memory_order_release); /* Pairs with the waiter's look. */
  }
  filch_lock_release(&pool->queue.head_lock);
  if (room != NULL) filch_futex_wake(room, 1);
  if (idleness != NULL) filch_futex_wake(idleness, INT32_MAX);
}
