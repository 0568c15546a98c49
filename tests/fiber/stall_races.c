/* A job waits for a fiber, which waits for a job. The first runs the second only if the pool has stalled. */
#include <string.h>

#include "runtime/pool/state.h"
#include "runtime/pool/tuning.h"
#include "tests/fiber/abandoned_job.h"
#include "tests/fiber/trap.h"
#include "tests/support/stealing.h"
#include "tests/support/threads.h"

static const char left_to_busy_workers[] = "helper: left a job to busy workers";

CASE(a_helping_job_leaves_a_fibers_job_to_a_busy_worker_and_so_outlives_a_cancel) {
  reset_trap();
  abandoned_job own = {.pool = pool_of(2), .has_job_begun = LATCH_CLOSED, .is_middle_over = LATCH_CLOSED};
  blockade other;
  block_workers(own.pool, 1, &other);
  trap = left_to_busy_workers;
  filch_future *const top = submit(own.pool, await_middle_then_release_job, &own);
  latch_wait(&is_trapped);
  latch_open(&other.may_end);
  latch_wait(&own.has_job_begun);
  latch_open(&is_released);
  CHECK(filch_future_cancel(own.middle) == FILCH_PENDING && finish(top) == 0 && finish(own.middle) == 0);
  OK(filch_pool_destroy(own.pool));
}

static int await_new_job(void *pool) { return finish(submit(pool, do_nothing, NULL)); }

static int await_fiber_that_awaits_job(void *pool) { return finish(start(pool, await_new_job, pool)); }

CASE(a_helping_job_runs_a_fibers_job_if_the_other_worker_never_ends_and_from_then_on_at_once) {
  reset_trap();
  filch_pool *const pool = pool_of(2);
  blockade other;
  block_workers(pool, 1, &other);
  CHECK(finish(submit(pool, await_fiber_that_awaits_job, pool)) == 0);
  latch_open(&is_released);
  trap = left_to_busy_workers;
  CHECK(finish(submit(pool, await_fiber_that_awaits_job, pool)) == 0 && trap != NULL);
  latch_open(&other.may_end);
  OK(filch_pool_destroy(pool));
}

typedef struct two_delays {
  filch_pool *pool;
  blockade second_blocker;
} two_delays;

static int await_two_jobs_far_apart(void *argument) {
  two_delays *const own = argument;
  filch_future *const first = submit(own->pool, do_nothing, NULL);
  OK(filch_pool_execute(own->pool, join_blockade, &own->second_blocker));
  CHECK(finish(first) == 0);
  OK(filch_fiber_sleep(FILCH_LAST_RESORT_NS));
  latch_wait(&own->second_blocker.has_begun[0]);
  trap = left_to_busy_workers;
  return await_new_job(own->pool) != 0 || trap != NULL;
}

static int await_fiber_with_two_delays(void *argument) {
  two_delays *const own = argument;
  return finish(start(own->pool, await_two_jobs_far_apart, own));
}

CASE(a_short_delay_long_ago_is_no_stall) {
  reset_trap();
  two_delays own = {pool_of(2), {.has_begun = {LATCH_CLOSED}, .may_end = LATCH_CLOSED}};
  blockade first_blocker;
  block_workers(own.pool, 1, &first_blocker);
  trap = left_to_busy_workers;
  filch_future *const top = submit(own.pool, await_fiber_with_two_delays, &own);
  latch_wait(&is_trapped);
  latch_open(&first_blocker.may_end);
  latch_wait(&own.second_blocker.has_begun[0]);
  latch_open(&is_released);
  CHECK(finish(top) == 0);
  latch_open(&own.second_blocker.may_end);
  OK(filch_pool_destroy(own.pool));
}

typedef struct awaited_job {
  filch_pool *pool;
  latch has_begun;
} awaited_job;

static int nest_once_awaited(void *argument) {
  awaited_job *const own = argument;
  latch_open(&own->has_begun);
  AWAIT(own->pool->places.awaiting_count + own->pool->runtime->sleeping_joiners == 1);
  return await_fiber_that_awaits_job(own->pool);
}

static int await_running_job(void *argument) {
  awaited_job *const own = argument;
  filch_future *const future = submit(own->pool, nest_once_awaited, own);
  latch_wait(&own->has_begun);
  return finish(future);
}

static void nest_in_task(void *argument) { CHECK(nest_once_awaited(argument) == 0); }

static int sync_running_task(void *argument) {
  run_on_thief(nest_in_task, argument);
  return 0;
}

CASE(a_helper_runs_a_fibers_job_at_once_if_the_other_worker_awaits_a_future_or_syncs) {
  for (int variant = 0; variant < 2; variant++) {
    reset_trap();
    awaited_job own = {pool_of(2), LATCH_CLOSED};
    latch_open(&is_released);
    trap = left_to_busy_workers;
    CHECK(finish(submit(own.pool, variant ? sync_running_task : await_running_job, &own)) == 0 && trap != NULL);
    OK(filch_pool_destroy(own.pool));
  }
}

/* ---- Workers that compute, sleep or poll ---- */

/* Magnified, a thread that runs at all counts as computing, however little of a loaded machine it gets. */
static _Atomic int64_t cpu_time_scale = 1;
int64_t __real_filch_clock_cpu_ns(pthread_t thread);
int64_t __wrap_filch_clock_cpu_ns(pthread_t thread);
int64_t __wrap_filch_clock_cpu_ns(pthread_t thread) { return cpu_time_scale * __real_filch_clock_cpu_ns(thread); }

/* Two samples of CPU time show that a pool is asleep. It takes dozens to show that it polls. */
enum { A_FEW_SAMPLES = 4 };
static _Atomic int samples;

static void count_sample(const char *name) { samples += strcmp(name, "stall: sampled") == 0; }

static void begin_counting_samples(void) {
  reset_trap();
  samples = 0;
  cpu_time_scale = 1000;
  on_race_point = count_sample;
}

typedef struct spinner {
  latch has_begun;
  _Atomic bool may_end;
} spinner;

static int spin(void *argument) {
  spinner *const own = argument;
  latch_open(&own->has_begun);
  while (!own->may_end) continue;
  return 0;
}

static void cancel_once_job_has_begun(abandoned_job *own, filch_future *top) {
  latch_wait(&own->has_job_begun);
  CHECK(filch_future_cancel(own->middle) == FILCH_PENDING && finish(top) == 0 && finish(own->middle) == 0);
  OK(filch_pool_destroy(own->pool));
}

CASE(a_job_or_fiber_that_computes_for_long_is_no_stall) {
  for (int is_fiber = 0; is_fiber < 2; is_fiber++) {
    begin_counting_samples();
    abandoned_job own = {.pool = pool_of(2), .has_job_begun = LATCH_CLOSED, .is_middle_over = LATCH_CLOSED};
    spinner other = {.has_begun = LATCH_CLOSED};
    filch_future_release((is_fiber ? start : submit)(own.pool, spin, &other));
    latch_wait(&other.has_begun);
    filch_future *const top = submit(own.pool, await_middle_then_release_job, &own);
    AWAIT(samples >= A_FEW_SAMPLES);
    other.may_end = true;
    cancel_once_job_has_begun(&own, top);
  }
}

static int await_fiber_in_task(void *pool) { return await_fiber_that_awaits_job(*(void **)pool); }
static int await_fiber_in_group(void *pool) { return run_in_group(await_fiber_in_task, pool); }

CASE(a_sleeping_pool_stalls_early_although_its_helper_keeps_looking) {
  for (int is_on_fiber = 0; is_on_fiber < 2; is_on_fiber++) {
    begin_counting_samples();
    filch_pool *const pool = pool_of(2);
    blockade other;
    block_workers(pool, 1, &other);
    CHECK(finish((is_on_fiber ? start : submit)(pool, await_fiber_in_group, pool)) == 0);
    CHECK(samples >= 2 && samples <= A_FEW_SAMPLES);
    latch_open(&other.may_end);
    OK(filch_pool_destroy(pool));
  }
}

CASE(a_nested_wait_finishes_beside_a_job_that_polls_for_its_end) {
  begin_counting_samples();
  filch_pool *const pool = pool_of(2);
  spinner other = {.has_begun = LATCH_CLOSED};
  OK(filch_pool_execute(pool, spin, &other));
  latch_wait(&other.has_begun);
  CHECK(finish(submit(pool, await_fiber_that_awaits_job, pool)) == 0 && samples > A_FEW_SAMPLES);
  other.may_end = true;
  OK(filch_pool_destroy(pool));
}

/* ---- A backlog of jobs that sleep ---- */

enum { BACKLOG = 4 };
static blockade backlog[BACKLOG];
static size_t backlog_step;
static abandoned_job behind_backlog = {.has_job_begun = LATCH_CLOSED, .is_middle_over = LATCH_CLOSED};

/* Between two looks of the helper, time passes and the other worker goes on to the next job. */
static void step_through_backlog(const char *name) {
  if (strcmp(name, left_to_busy_workers) != 0 || backlog_step == BACKLOG) return;
  nap_us(FILCH_LAST_RESORT_NS / 2000);
  latch_open(&backlog[backlog_step++].may_end);
  latch_wait(backlog_step < BACKLOG ? &backlog[backlog_step].has_begun[0] : &behind_backlog.has_job_begun);
}

static int queue_backlog_and_await_middle(void *argument) {
  abandoned_job *const own = argument;
  for (size_t i = 1; i < BACKLOG; i++) {
    backlog[i] = (blockade){.has_begun = {LATCH_CLOSED}, .may_end = LATCH_CLOSED};
    OK(filch_pool_execute(own->pool, join_blockade, &backlog[i]));
  }
  return await_middle_then_release_job(own);
}

CASE(a_queue_that_moves_is_no_stall) {
  reset_trap();
  cpu_time_scale = 0;
  filch_pool *const pool = behind_backlog.pool = pool_of(2);
  block_workers(pool, 1, &backlog[0]);
  on_race_point = step_through_backlog;
  cancel_once_job_has_begun(&behind_backlog, submit(pool, queue_backlog_and_await_middle, &behind_backlog));
  CHECK(backlog_step == BACKLOG);
}
