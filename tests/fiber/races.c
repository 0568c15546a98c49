/* Carriers and helpers that are held at a race point. */
#include <string.h>

#include "deque/race_point.h"
#include "runtime/pool/state.h"
#include "runtime/pool/tuning.h"
#include "tests/fiber/abandoned_job.h"
#include "tests/fiber/fixture.h"
#include "tests/support/latch.h"
#include "tests/support/stealing.h"
#include "tests/support/threads.h"

static _Atomic(const char *) trap;
static latch is_trapped, is_released;

/* Each case begins with this. */
static void reset_trap(void) {
  trap = NULL;
  is_trapped = (latch)LATCH_CLOSED;
  is_released = (latch)LATCH_CLOSED;
}

void filch_race_point(const char *name) {
  const char *set = trap;
  if (set == NULL || strcmp(name, set) != 0 || !atomic_compare_exchange_strong(&trap, &set, NULL)) return;
  latch_open(&is_trapped);
  latch_wait(&is_released);
}

typedef struct scene {
  filch_pool *pool;
  filch_channel *channel;
  latch has_job_begun, may_jobs_end;
} scene;

static int block_worker(void *argument) {
  scene *const own = argument;
  latch_open(&own->has_job_begun);
  latch_wait(&own->may_jobs_end);
  return 0;
}

/* The first job takes the other worker, so the second wants this fiber's place, and would keep it. */
static int get_while_place_is_wanted(void *argument) {
  scene *const own = argument;
  OK(filch_pool_execute(own->pool, block_worker, own));
  latch_wait(&own->has_job_begun);
  OK(filch_pool_execute(own->pool, block_worker, own));
  for (const filch_deadline turn_end = filch_deadline_after(1000000); filch_deadline_after(0) < turn_end;) continue;
  trap = "carrier: polling";
  return get_one(own->channel);
}

CASE(a_polling_carrier_runs_the_fiber_that_it_is_given_before_it_gives_way) {
  reset_trap();
  scene own = {pool_of(2), channel_of(1), LATCH_CLOSED, LATCH_CLOSED};
  filch_future *const receiver = start(own.pool, get_while_place_is_wanted, &own);
  latch_wait(&is_trapped);
  CHECK(put_one(own.channel) == 0);
  latch_open(&is_released);
  CHECK(finish(receiver) == 0);
  latch_open(&own.may_jobs_end);
  OK(filch_pool_destroy(own.pool));
  OK(filch_channel_destroy(own.channel));
}

/* ---- A job that waits for a fiber, which waits for a job ---- */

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
