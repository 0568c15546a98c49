#include "tests/pool/fixture.h"

Test(shutdown, a_wait_covers_running_jobs_and_names_the_stragglers) {
  gate busy = GATE_CLOSED;
  filch_pool *const pool = create_busy_pool(&busy, 4, FILCH_FULL_BLOCK);
  cr_assert_eq(filch_pool_wait_until(pool, filch_deadline_after(2 * MILLISECOND)), FILCH_TIMED_OUT);
  probe jobs[3] = {0};
  fill(pool, jobs, 3);
  cr_assert_eq(filch_future_cancel(jobs[0].future), FILCH_OK);

  filch_straggler left[3] = {0};
  size_t count = 0;
  cr_assert(filch_pool_stragglers(pool, NULL, 0, &count) == FILCH_OK && count == 3);
  cr_assert(filch_pool_stragglers(pool, left, 2, &count) == FILCH_OK && count == 3);
  cr_assert(left[0].job == wait_at_gate && left[0].argument == &busy && left[0].is_active);
  cr_assert(left[1].job == run_probe && left[1].argument == &jobs[1] && !left[1].is_active);
  cr_assert_null(left[2].job);

  latch_open(&busy.exit);
  cr_assert_eq(filch_pool_wait_until(pool, INT64_MAX - 1), FILCH_OK);
  cr_assert_eq(filch_pool_wait_until(pool, INT64_MIN), FILCH_OK);
  cr_assert(filch_pool_stragglers(pool, left, 3, &count) == FILCH_OK && count == 0);
  expect_ends(jobs, 1, FILCH_CANCELLED);
  expect_ends(&jobs[1], 2, FILCH_OK);
  finish(pool);
}

typedef struct relay {
  filch_pool *pool;
  gate *destination;
} relay;

static int relay_to_pool(void *argument) {
  const relay *const message = argument;
  return (int)filch_pool_execute(message->pool, wait_at_gate, message->destination);
}

Test(shutdown, a_wait_covers_a_job_that_its_caller_runs) {
  gate busy = GATE_CLOSED;
  gate caller = GATE_CLOSED;
  filch_pool *const pool = create_busy_pool(&busy, 1, FILCH_FULL_CALLER_RUNS);
  filch_pool *const callers = create_pool((filch_pool_config){.workers = 1});
  probe filler = {0};
  fill(pool, &filler, 1);
  relay message = {pool, &caller};
  cr_assert_eq(filch_pool_execute(callers, relay_to_pool, &message), FILCH_OK);
  AWAIT(caller.arrivals == 1);
  latch_open(&busy.exit);
  expect_ends(&filler, 1, FILCH_OK);
  cr_assert_eq(filch_pool_wait_until(pool, filch_deadline_after(10 * MILLISECOND)), FILCH_TIMED_OUT);
  latch_open(&caller.exit);
  cr_assert_eq(finish(pool).caller_ran, 1);
  finish(callers);
}

Test(shutdown, it_refuses_new_and_blocked_submitters_and_drains_or_cancels_the_rest) {
  for (int is_now = 0; is_now <= 1; is_now++) {
    gate busy = GATE_CLOSED;
    filch_pool *const pool = create_busy_pool(&busy, 3, FILCH_FULL_BLOCK);
    probe jobs[4] = {0};
    fill(pool, jobs, 3);
    submitter line[3] = {0};
    start_blocked_submitters(line, 3, pool);
    for (int repeat = 0; repeat < 2; repeat++) {
      cr_assert_eq(is_now ? filch_pool_shutdown_now(pool) : filch_pool_shutdown(pool), FILCH_OK);
    }
    for (size_t i = 0; i < 3; i++) cr_assert(join_submitter(&line[i]) == FILCH_SHUT_DOWN && is_untouched(&line[i].job));
    cr_assert(submit_probe(pool, &jobs[3]) == FILCH_SHUT_DOWN && is_untouched(&jobs[3]));
    cr_assert_eq(filch_pool_should_stop(pool), is_now);
    cr_assert_eq(stats_of(pool).queued, is_now ? 0 : 3);
    latch_open(&busy.exit);
    const filch_pool_stats stats = finish(pool);
    cr_assert(stats.submitted == 4 && stats.rejected == 0);
    expect_ends(jobs, 3, is_now ? FILCH_CANCELLED : FILCH_OK);
  }
}

static int work_until_stopped(void *pool) {
  AWAIT(filch_pool_should_stop(pool));
  return 0;
}

static int stop_pool(void *pool) { return (int)filch_pool_shutdown_now(pool); }

Test(shutdown, a_job_can_raise_the_stop_flag_and_another_sees_it) {
  filch_pool *const pool = create_pool((filch_pool_config){.workers = 2});
  cr_assert_eq(filch_pool_execute(pool, work_until_stopped, pool), FILCH_OK);
  cr_assert_eq(filch_pool_execute(pool, stop_pool, pool), FILCH_OK);
  cr_assert_eq(finish(pool).completed, 2);
}

static int work_until_refusal(void *pool) {
  const filch_job_options options = {.never_wait = 1};
  AWAIT(stats_of(pool).queued == 1);
  AWAIT(filch_pool_submit_with(pool, stop_pool, pool, &options, NULL) == FILCH_SHUT_DOWN);
  return 0;
}

Test(shutdown, destroy_releases_a_blocked_submitter_drains_and_joins) {
  filch_pool *const pool = create_pool((filch_pool_config){.workers = 1, .queue_capacity = 1});
  submitter blocked = {0};
  probe queued = {0};
  cr_assert_eq(filch_pool_execute(pool, work_until_refusal, pool), FILCH_OK);
  fill(pool, &queued, 1);
  start_blocked_submitters(&blocked, 1, pool);
  cr_assert_eq(filch_pool_destroy(pool), FILCH_OK);
  cr_assert_eq(queued.runs, 1);
  cr_assert_eq(join_submitter(&blocked), FILCH_SHUT_DOWN);
  expect_ends(&queued, 1, FILCH_OK);
  AWAIT(count_worker_threads() == 0);
}
