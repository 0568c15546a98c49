/* Jobs that spawn: the two kinds of work share the workers, and never a stack. */
#include "tests/pool/fixture.h"
#include "tests/support/stealing.h"

static filch_pool *pool;

typedef struct short_sync {
  probe queued;
  latch may_end;
} short_sync;

static void queue_job_and_block(void *argument) {
  short_sync *const self = argument;
  REQUIRE(submit_probe(pool, &self->queued) == FILCH_OK);
  latch_wait(&self->may_end);
}

static int sync_with_blocked_thief(void *self) {
  run_on_thief(queue_job_and_block, self);
  return 0;
}

Test(fork_join, a_joiner_takes_no_job) {
  pool = create_pool((filch_pool_config){.workers = 2});
  short_sync self = {.may_end = LATCH_CLOSED};
  cr_assert_eq(filch_pool_execute(pool, sync_with_blocked_thief, &self), FILCH_OK);
  AWAIT(stats_of(pool).submitted == 2 && workers_rest());
  cr_assert_eq(self.queued.runs, 0);
  latch_open(&self.may_end);
  finish(pool);
  expect_ends(&self.queued, 1, FILCH_OK);
}

static void check_context(void *expected) { REQUIRE(filch_context_get() == expected); }

static int meet_in_context(void *context) {
  run_on_every_worker(check_context, context);
  return 0;
}

static void submit_meeting(void *context) { REQUIRE(run_in(pool, meet_in_context, context) == FILCH_OK); }

Test(fork_join, spawns_reach_every_worker_with_the_submitters_context) {
  const filch_pool_config shapes[] = {{.workers = 5}, {.workers = 5, .fenced = 1}, {.max_workers = 5}};
  for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
    pool = create_pool(shapes[i]);
    filch_context_run(&i, submit_meeting, &i);
    finish(pool);
  }
}

static atomic_bool is_done;

static int resubmit_until_done(void *unused) {
  return is_done ? 0 : (int)filch_pool_execute(pool, resubmit_until_done, unused);
}

static void finish_test(void *unused) {
  (void)unused;
  is_done = true;
}

static int need_a_thief(void *unused) {
  for (int i = 0; i < 8; i++) REQUIRE(filch_pool_execute(pool, resubmit_until_done, unused) == FILCH_OK);
  AWAIT(stats_of(pool).completed > 100);
  run_on_thief(finish_test, unused);
  return 0;
}

Test(fork_join, a_queue_that_never_empties_does_not_starve_a_spawn) {
  pool = create_pool((filch_pool_config){.workers = 2});
  cr_assert_eq(run_in(pool, need_a_thief, NULL), FILCH_OK);
  finish(pool);
}

static void doze(void *unused) {
  (void)unused;
  if (!is_done) nap_us(999);
}
FILCH_VOID_TASK(doze, void *);

static int offer_many_tasks(void *has_spawned) {
  enum { TASKS = 100000 };
  static filch_task(doze) tasks[TASKS];
  for (size_t i = 0; i < TASKS; i++) filch_spawn(doze, &tasks[i], NULL);
  latch_open(has_spawned);
  AWAIT(is_done);
  for (size_t i = TASKS; i-- > 0;) filch_sync(doze, &tasks[i]);
  return 0;
}

Test(fork_join, tasks_to_steal_do_not_starve_a_job) {
  pool = create_pool((filch_pool_config){.workers = 2});
  latch has_spawned = LATCH_CLOSED;
  cr_assert_eq(filch_pool_execute(pool, offer_many_tasks, &has_spawned), FILCH_OK);
  latch_wait(&has_spawned);
  probe jobs[20] = {0};
  fill(pool, jobs, 20);
  /* The tasks would take a hundred seconds. */
  cr_assert_eq(filch_future_wait_until(jobs[19].future, filch_deadline_after(30000 * MILLISECOND), NULL), FILCH_OK);
  is_done = true;
  expect_ends(jobs, 20, FILCH_OK);
  finish(pool);
}

static _Thread_local int jobs_on_this_stack;

static void join_deeply(void *depth) {
  if (*(int *)depth == 0) return;
  int rest = *(int *)depth - 1;
  filch_join(join_deeply, &rest, join_deeply, &rest);
}

static int join_alone(void *depth) {
  REQUIRE(jobs_on_this_stack++ == 0);
  join_deeply(depth);
  jobs_on_this_stack--;
  return 0;
}

Test(fork_join, jobs_with_nested_joins_never_share_a_stack) {
  pool = create_pool((filch_pool_config){.workers = 4, .queue_capacity = 2});
  int depth = 10;
  for (int i = 0; i < 1000; i++) cr_assert_eq(filch_pool_execute(pool, join_alone, &depth), FILCH_OK);
  cr_assert_eq(finish(pool).completed, 1000);
}

static int read_steals(void *steals) {
  *(uint64_t *)steals = filch_counters_read(NULL).steals;
  return 0;
}

Test(fork_join, taking_a_job_from_the_queue_is_no_steal) {
  pool = create_pool((filch_pool_config){.workers = 1});
  for (int i = 0; i < 101; i++) {
    uint64_t steals = 1;
    cr_assert_eq(run_in(pool, read_steals, &steals), FILCH_OK);
    cr_assert_eq(steals, 0);
  }
  finish(pool);
}
