#include "runtime/pool/runner.h"

#include <stdlib.h>

#include "deque/assertion.h"
#include "deque/race_point.h"
#include "deque/tsan.h"
#include "runtime/observe/trace.h"
#include "runtime/platform/clock.h"
#include "runtime/pool/backpressure.h"
#include "runtime/pool/future.h"

static bool was_run(const filch_runner *runner) {
  return runner->outcome == FILCH_OK || runner->outcome == FILCH_FAILED;
}

/* ---- The running code ---- */

static bool is_within(const filch_pool *pool, bool counts_dropped_jobs) {
  if (filch_own_worker(pool) != NULL) return true;
  for (const filch_runner *runner = filch_self.runner; runner != NULL; runner = runner->outer) {
    if (runner->pool == pool && (counts_dropped_jobs || was_run(runner) || runner->is_place_busy != NULL)) return true;
  }
  return false;
}

bool filch_works_for(const filch_pool *pool) { return is_within(pool, false); }

bool filch_is_inside(const filch_pool *pool) { return is_within(pool, true); }

filch_runner *filch_outermost_runner(void) {
  filch_runner *runner = filch_self.runner;
  while (runner != NULL && runner->outer != NULL) runner = runner->outer;
  return runner;
}

bool filch_is_ending(const filch_future *future) {
  for (const filch_runner *runner = filch_self.runner; runner != NULL; runner = runner->outer) {
    if (runner->entry.future == future) return true;
  }
  return false;
}

/* ---- Performing a job ---- */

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
  /* A fiber on its own stack traces each turn instead. */
  if (filch_self.fiber == NULL || filch_self.is_fiber_inline) filch_trace_job((uintptr_t)entry->job, start_ns);
  /* The job's work is credited once: to the future's waiter if there is one, and otherwise to the pool's. */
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
    filch_future_resolve(runner, error);
  }
}

void filch_runner_perform(filch_runner *runner) {
  const filch_entry *const entry = &runner->entry;
  FILCH_TSAN_ACQUIRE(entry->start_path);
  runner->has_awaited_fiber = false;
  runner->outer = filch_self.runner;
  filch_self.runner = runner;
  const filch_inherited inherited = {.context = entry->context, .float_mode = entry->float_mode};
  if (runner->is_place_busy != NULL && inherited.context == NULL) {
    /* The scope at hand will do. A worker restores its own floating-point mode once, after its last job. */
    (void)filch_inherited_swap(inherited);
    filch_call_user(end_job, runner);
  } else {
    filch_call_inheriting(inherited, end_job, runner);
  }
  filch_self.runner = runner->outer;
  if (entry->start_path != NULL) free(entry->start_path);
  FILCH_TSAN_RELEASE(runner->pool);
  FILCH_RACE_POINT("pool: job performed");
}

void filch_runner_run_to_end(filch_runner *runner) {
  filch_pool *const pool = runner->pool;
  FILCH_ASSERT(runner->is_active);
  filch_runner_perform(runner);
  if (filch_pool_is_inherited(pool)) return; /* The job forked, and the lock may be held for good. */
  filch_lock_acquire(&pool->queue.head_lock);
  filch_runner_count(runner, &pool->tally);
  filch_runner_deactivate(runner);
  filch_pool_unlock_head(pool);
}

void filch_runner_run_inline(filch_runner *runner) {
  filch_fiber *const fiber = filch_self.fiber;
  if (runner->outcome == FILCH_OK) filch_self.fiber = NULL;
  filch_runner_run_to_end(runner);
  filch_self.fiber = fiber;
}

/* ---- Bookkeeping ---- */

void filch_runner_activate(filch_runner *runner) {
  if (runner->is_active) return;
  runner->is_active = true;
  atomic_fetch_add_explicit(&runner->pool->active_runners, 1, memory_order_relaxed);
  if (!runner->is_workers) filch_list_append(&runner->pool->runners, &runner->link);
}

/* Returns whether that left no runner active. */
static bool count_out(filch_runner *runner) {
  FILCH_ASSERT(runner->entry.job == NULL);
  if (!runner->is_active) return false;
  runner->is_active = false;
  /* Pairs with filch_pool_is_idle(), which acquires the jobs' results. */
  return atomic_fetch_sub_explicit(&runner->pool->active_runners, 1, memory_order_release) == 1;
}

void filch_runner_deactivate(filch_runner *runner) {
  if (runner->is_active && !runner->is_workers) filch_list_remove(&runner->pool->runners, &runner->link);
  (void)count_out(runner);
}

void filch_runner_deactivate_unlocked(filch_runner *runner) {
  FILCH_ASSERT(runner->is_workers);
  if (!count_out(runner)) return;
  FILCH_RACE_POINT("pool: last runner left");
  filch_lock_acquire(&runner->pool->queue.head_lock);
  filch_pool_unlock_head(runner->pool);
}

void filch_runner_set_fate(filch_runner *runner, filch_status fate) {
  runner->outcome = atomic_load_explicit(&runner->pool->should_stop, memory_order_relaxed) ? FILCH_CANCELLED : fate;
}

static void record(uint64_t *histogram, int64_t time_ns) {
  const int bucket = time_ns > 0 ? 63 - __builtin_clzll((uint64_t)time_ns) : 0;
  histogram[bucket < FILCH_POOL_BUCKETS ? bucket : FILCH_POOL_BUCKETS - 1]++;
}

void filch_runner_count(filch_runner *runner, filch_tally *tally) {
  if (runner->entry.job == NULL) return;
  runner->entry.job = NULL;
  if (!was_run(runner)) {
    ++*(runner->outcome == FILCH_DISCARDED ? &tally->discarded : &tally->cancelled);
    return;
  }
  ++*(runner->outcome == FILCH_OK ? &tally->completed : &tally->failed);
  if (!runner->pool->config.timing) return;
  record(tally->queue_wait, runner->waited_ns);
  record(tally->run_time, runner->ran_ns);
}

void filch_pool_unlock_head(filch_pool *pool) {
  const filch_wakeup submitter = filch_notify_if_room(pool);
  const bool ends_waits = !filch_wait_queue_is_empty(&pool->idle_waiters) && filch_pool_is_idle(pool);
  filch_unlock_and_wake(&pool->queue.head_lock,
                        ends_waits ? filch_wait_queue_notify_all(&pool->idle_waiters) : (filch_wakeup){0});
  filch_wake(submitter);
}
