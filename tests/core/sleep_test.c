/* Idle is free, and no wake-up is lost. The runtime has no timeouts, so a lost one hangs the test. */
#include "tests/support/fib.h"
#include "tests/support/runtimes.h"
#include "tests/support/stealing.h"
#include "tests/support/threads.h"

TestSuite(sleep, .timeout = 120);

static void expect_workers_to_rest(void) {
  AWAIT(count_sleepers(NULL) == filch_worker_count() - 1 && workers_rest());
  const filch_counters before = filch_counters_read(NULL);
  cr_assert(workers_rest());
  const filch_counters after = filch_counters_read(NULL);
  cr_assert_arr_eq(&before, &after, sizeof before);
}

static void idle_before_and_after_work(void *unused) {
  (void)unused;
  expect_workers_to_rest();
  meet_every_worker(NULL);
  cr_assert(fib_works());
  expect_workers_to_rest();
}

Test(sleep, idle_workers_sleep) { run_on_each_shape(2, idle_before_and_after_work, NULL); }

/* The caller has spawns outstanding, and its deque is neither sealed nor in use. */
static void idle_before_the_sync(void *unused) {
  (void)unused;
  enum { COUNT = 4 };
  filch_task(fib) records[COUNT];
  for (uint32_t i = 0; i < COUNT; i++) filch_spawn(fib, &records[i], 10);
  AWAIT(filch_counters_read(NULL).steals >= COUNT);
  expect_workers_to_rest();
  for (uint32_t i = 0; i < COUNT; i++) cr_assert_eq(filch_sync(fib, &records[i]), 55);
}

Test(sleep, workers_sleep_while_the_owner_is_away) { run_on_each_shape(2, idle_before_the_sync, NULL); }

static void outlast_joiner(void *joiner) {
  AWAIT(count_sleepers(NULL) == filch_worker_count() - 1 && threads_rest(joiner, 1));
}

static void join_a_blocked_child(void *unused) {
  (void)unused;
  run_on_thief(outlast_joiner, &(pid_t){gettid()});
}

static void join_on_a_worker(void *unused) { run_on_thief(join_a_blocked_child, unused); }

Test(sleep, a_caller_sleeps_while_its_child_blocks) { run_on_each_shape(2, join_a_blocked_child, NULL); }
Test(sleep, a_worker_sleeps_while_its_child_blocks) { run_on_each_shape(2, join_on_a_worker, NULL); }
