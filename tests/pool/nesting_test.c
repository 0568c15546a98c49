/* Jobs and callbacks that use their own pool, or another. */
#include "tests/pool/fixture.h"
#include "tests/support/runtimes.h"
#include "tests/support/stealing.h"

static filch_pool *pool;

static int fib_by_futures(void *argument) {
  int *const number = argument;
  if (*number < 2) return 0;
  int parts[] = {*number - 1, *number - 2};
  filch_future *futures[2];
  for (int i = 0; i < 2; i++) REQUIRE(filch_pool_submit(pool, fib_by_futures, &parts[i], &futures[i]) == FILCH_OK);
  for (int i = 0; i < 2; i++) REQUIRE(wait_and_release(futures[i]) == FILCH_OK);
  *number = parts[0] + parts[1];
  return 0;
}

Test(nesting, nested_waits_never_starve) {
  for (size_t workers = 1; workers <= 4; workers++) {
    pool = create_pool((filch_pool_config){.workers = workers, .queue_capacity = 2});
    int number = 15;
    cr_assert_eq(run_in(pool, fib_by_futures, &number), FILCH_OK);
    cr_assert_eq(number, 610);
    finish(pool);
  }
}

static int wait_for_second_child(void *argument) {
  probe *const children = argument;
  for (int i = 0; i < 2; i++) REQUIRE(submit_probe(pool, &children[i]) == FILCH_OK);
  REQUIRE(filch_future_wait_until(children[1].future, filch_deadline_after(MILLISECOND), NULL) == FILCH_TIMED_OUT);
  REQUIRE(filch_future_wait(children[1].future, NULL) == FILCH_OK);
  return children[0].runs;
}

Test(nesting, a_wait_runs_only_the_awaited_job_and_a_timed_wait_none) {
  pool = create_pool((filch_pool_config){.workers = 1});
  probe children[2] = {0};
  cr_assert_eq(run_in(pool, wait_for_second_child, children), FILCH_OK);
  expect_ends(children, 2, FILCH_OK);
  finish(pool);
}

static int wait_for_foreign_job(void *job) { return (int)filch_future_wait(((probe *)job)->future, NULL); }

Test(nesting, a_wait_for_another_pool_blocks_and_runs_nothing) {
  gate busy = GATE_CLOSED;
  filch_pool *const other = create_busy_pool(&busy, 1, FILCH_FULL_BLOCK);
  pool = create_pool((filch_pool_config){.workers = 1});
  probe foreign = {0};
  probe own = {0};
  fill(other, &foreign, 1);
  cr_assert_eq(filch_pool_execute(pool, wait_for_foreign_job, &foreign), FILCH_OK);
  fill(pool, &own, 1);
  AWAIT(workers_rest());
  cr_assert(foreign.runs == 0 && own.runs == 0);
  latch_open(&busy.exit);
  cr_assert_eq(finish(pool).completed, 2);
  expect_ends(&own, 1, FILCH_OK);
  expect_ends(&foreign, 1, FILCH_OK);
  finish(other);
}

static atomic_int links_left = 100000;

static int extend_chain(void *unused) {
  for (int i = 0; i < 2 && links_left-- > 0; i++) REQUIRE(filch_pool_execute(pool, extend_chain, unused) == FILCH_OK);
  return 0;
}

Test(nesting, a_job_passes_the_bound_of_its_own_queue_without_recursing) {
  pool = create_pool((filch_pool_config){.workers = 2, .queue_capacity = 1, .stack_size = FILCH_MIN_STACK_SIZE});
  cr_assert_eq(filch_pool_execute(pool, extend_chain, NULL), FILCH_OK);
  const filch_pool_stats stats = finish(pool);
  cr_assert(stats.completed == 100001 && stats.overflowed > 0 && stats.peak_queued > 1 && stats.caller_ran == 0);
}

static void expect_no_waiting(void *unused) {
  (void)unused;
  REQUIRE(filch_pool_wait(pool) == FILCH_WOULD_DEADLOCK);
  REQUIRE(filch_pool_wait_until(pool, 0) == FILCH_WOULD_DEADLOCK);
  REQUIRE(filch_pool_destroy(pool) == FILCH_WOULD_DEADLOCK);
}

static int wait_for_self(void *own_future) {
  expect_no_waiting(NULL);
  return filch_future_wait(*(filch_future **)own_future, NULL) != FILCH_WOULD_DEADLOCK;
}

static int wait_from_afar(void *other_runtime) {
  run_on_thief(expect_no_waiting, NULL);
  return (int)filch_runtime_run(other_runtime, expect_no_waiting, NULL);
}

Test(nesting, waiting_for_oneself_is_refused_wherever_the_job_runs) {
  pool = create_pool((filch_pool_config){.workers = 2, .queue_capacity = 1, .when_full = FILCH_FULL_CALLER_RUNS});
  filch_runtime *const runtime = create_runtime((filch_runtime_config){.workers = 1});
  cr_assert_eq(run_in(pool, wait_from_afar, runtime), FILCH_OK);
  cr_assert_eq(filch_runtime_destroy(runtime), FILCH_OK);

  gate busy = GATE_CLOSED;
  for (int i = 0; i < 2; i++) occupy(pool, &busy, 1);
  filch_future *futures[3];
  const filch_job_options options = {.clean_up = expect_no_waiting};
  cr_assert_eq(filch_pool_submit_with(pool, wait_for_self, &futures[0], &options, &futures[0]), FILCH_OK);
  cr_assert_eq(filch_future_cancel(futures[0]), FILCH_OK);
  for (int i = 1; i < 3; i++) cr_assert_eq(filch_pool_submit(pool, wait_for_self, &futures[i], &futures[i]), FILCH_OK);
  latch_open(&busy.exit);
  const filch_pool_stats stats = finish(pool);
  cr_assert(stats.failed == 0 && stats.caller_ran == 1 && stats.cancelled == 1);
  for (int i = 0; i < 3; i++) filch_future_release(futures[i]);
}

static atomic_int reentries;

/* A snapshot takes both of the pool's locks, and a cancel takes the future's. */
static void reenter(void *future) {
  (void)stats_of(pool);
  if (future != NULL) REQUIRE(filch_future_cancel(*(filch_future **)future) == FILCH_TOO_LATE);
  reentries++;
}

static int reenter_as_job(void *future) {
  reenter(future);
  return 1;
}

static void reenter_before(void *argument, void *context) {
  if (argument != context) reenter(argument);
}

static void reenter_after(void *argument, int error, void *context) {
  if (error != 0) reenter_before(argument, context);
}

static void reenter_on_completion(filch_status outcome, int error, void *future) {
  (void)outcome, (void)error;
  reenter(future);
}

Test(nesting, no_callback_runs_under_a_lock) {
  for (int policy = FILCH_FULL_CALLER_RUNS; policy <= FILCH_FULL_DISCARD_OLDEST; policy++) {
    gate busy = GATE_CLOSED;
    reentries = 0;
    pool = create_pool((filch_pool_config){.workers = 1,
                                           .queue_capacity = 1,
                                           .when_full = (filch_full_policy)policy,
                                           .before_job = reenter_before,
                                           .after_job = reenter_after,
                                           .on_error = reenter_after,
                                           .hook_context = &busy});
    occupy(pool, &busy, 1);
    const filch_job_options options = {.clean_up = reenter};
    filch_future *future = NULL;
    cr_assert_eq(filch_pool_submit_with(pool, reenter_as_job, &future, &options, &future), FILCH_OK);
    cr_assert_eq(filch_future_on_completion(future, reenter_on_completion, &future), FILCH_OK);
    cr_assert_eq(filch_pool_submit_with(pool, reenter_as_job, NULL, &options, NULL), FILCH_OK);
    cr_assert_eq(filch_pool_shutdown_now(pool), FILCH_OK);
    cr_assert_eq(reentries, policy == FILCH_FULL_CALLER_RUNS ? 6 : 3);
    latch_open(&busy.exit);
    finish(pool);
    filch_future_release(future);
  }
}
