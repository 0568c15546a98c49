/* Fibers as jobs of a pool. */
#include <sched.h>

#include "tests/fiber/fixture.h"
#include "tests/support/stealing.h"
#include "tests/support/threads.h"

typedef struct chain {
  filch_pool *pool;
  int depth;
} chain;

static int count_down(void *argument) {
  const chain *const own = argument;
  return own->depth == 0 ? 0 : 1 + finish(start(own->pool, count_down, &(chain){own->pool, own->depth - 1}));
}

CASE(a_chain_of_waits_needs_only_one_worker) {
  filch_pool *const pool = pool_of(1);
  CHECK(finish(start(pool, count_down, &(chain){pool, 300})) == 300);
  OK(filch_pool_destroy(pool));
}

static int start_another(void *pool) { return (int)filch_fiber_start(pool, do_nothing, NULL, NULL); }

CASE(the_limit_holds_starters_back) {
  filch_pool *const pool = pool_of(1);
  filch_pool *const other = pool_of(1);
  OK(filch_fiber_configure(pool, &(filch_fiber_config){.max_fibers = 2}));
  filch_channel *const gate = channel_of(1);
  filch_future *const first = start(pool, get_one, gate);
  filch_future *const second = start(pool, get_one, gate);
  filch_future *refused = first;
  CHECK(filch_fiber_start_with(pool, do_nothing, NULL, &(filch_job_options){.never_wait = 1}, &refused) ==
            FILCH_TOO_MANY_FIBERS &&
        refused == NULL);
  CHECK(filch_fiber_start_with(pool, do_nothing, NULL, &(filch_job_options){.deadline = filch_deadline_after(100000)},
                               NULL) == FILCH_TIMED_OUT);
  OK(filch_pool_submit(pool, start_another, pool, &refused));
  CHECK(finish(refused) == FILCH_TOO_MANY_FIBERS);

  filch_future *const held_back = start(other, start_another, pool);
  let_all_suspend(other);
  filch_pool_stats stats;
  OK(filch_pool_snapshot(pool, &stats));
  CHECK(stats.rejected == 3 && stats.blocked == 1);
  CHECK(filch_future_poll(held_back, NULL) == FILCH_PENDING && put_one(gate) == 0);
  CHECK(finish(first) == 0 && finish(held_back) == 0);

  filch_future *const third = start(pool, get_one, gate);
  filch_future *const too_late = start(other, start_another, pool);
  let_all_suspend(other);
  OK(filch_pool_shutdown(pool));
  CHECK(finish(too_late) == FILCH_SHUT_DOWN);
  CHECK(filch_pool_wait_until(pool, 0) == FILCH_TIMED_OUT);
  OK(filch_channel_close(gate));
  CHECK(finish(second) == FILCH_CLOSED && finish(third) == FILCH_CLOSED);
  OK(filch_pool_destroy(pool));
  OK(filch_pool_destroy(other));
  OK(filch_channel_destroy(gate));
}

static int hold_worker(void *may_end) {
  latch_wait(may_end);
  return 0;
}

static void count(void *counter) { ++*(int *)counter; }

CASE(a_fiber_that_never_starts_is_cleaned_up_and_frees_its_place) {
  filch_pool *const pool = pool_of(1);
  OK(filch_fiber_configure(pool, &(filch_fiber_config){.max_fibers = 1}));
  latch may_end = LATCH_CLOSED;
  OK(filch_pool_execute(pool, hold_worker, &may_end));
  int clean_ups = 0;
  for (int i = 0; i < 3; i++) {
    filch_future *future = NULL;
    OK(filch_fiber_start_with(pool, sleep_forever, &clean_ups, &(filch_job_options){.never_wait = 1, .clean_up = count},
                              &future));
    OK(filch_future_cancel(future));
    CHECK(filch_future_wait(future, NULL) == FILCH_CANCELLED);
    filch_future_release(future);
  }
  CHECK(clean_ups == 3);
  latch_open(&may_end);
  OK(filch_pool_destroy(pool));
}

static int fail_after_yield(void *unused) { return filch_fiber_yield() == FILCH_OK ? 7 : do_nothing(unused); }

static void add_error(void *argument, int error, void *total) { *(int *)total += error + do_nothing(argument); }

CASE(a_failure_without_a_future_goes_to_the_handler) {
  int total = 0;
  filch_pool *pool = NULL;
  OK(filch_pool_create(&(filch_pool_config){.workers = 1, .on_error = add_error, .hook_context = &total}, &pool));
  OK(filch_fiber_start(pool, fail_after_yield, NULL, NULL));
  CHECK(finish(start(pool, fail_after_yield, NULL)) == 7);
  OK(filch_pool_destroy(pool));
  CHECK(total == 7);
}

static int wait_twice(void *future) {
  CHECK(filch_future_wait(future, NULL) == FILCH_INTERRUPTED && filch_fiber_yield() == FILCH_INTERRUPTED);
  CHECK(filch_future_cancel(future) == FILCH_PENDING);
  return finish(future);
}

CASE(a_cancelled_fiber_can_still_wait_for_its_child) {
  filch_pool *const pool = pool_of(1);
  filch_future *const parent = start(pool, wait_twice, start(pool, sleep_forever, NULL));
  let_all_suspend(pool);
  CHECK(filch_future_cancel(parent) == FILCH_PENDING);
  CHECK(finish(parent) == FILCH_INTERRUPTED);
  OK(filch_pool_destroy(pool));
}

static void report_by_channel(filch_status outcome, int error, void *channel) {
  CHECK(outcome == FILCH_FAILED);
  OK(filch_channel_put(channel, &error, FOREVER));
}

CASE(a_cancelled_fibers_callbacks_are_not_interrupted) {
  filch_pool *const pool = pool_of(1);
  filch_channel *const results = channel_of(1);
  filch_future *const sleeper = start(pool, sleep_forever, NULL);
  for (int i = 0; i < 2; i++) OK(filch_future_on_completion(sleeper, report_by_channel, results));
  let_all_suspend(pool);
  CHECK(filch_future_cancel(sleeper) == FILCH_PENDING && finish(sleeper) == FILCH_INTERRUPTED);
  CHECK(get_one(results) == 0 && get_one(results) == 0);
  OK(filch_pool_destroy(pool));
  OK(filch_channel_destroy(results));
}

static int use_ready_channel_after_cancel(void *channel) {
  CHECK(put_one(channel) == 0 && sleep_forever(NULL) == FILCH_INTERRUPTED);
  CHECK(put_one(channel) == FILCH_INTERRUPTED && get_one(channel) == FILCH_INTERRUPTED);
  OK(filch_channel_try_put(channel, &(int){1}));
  return (int)filch_channel_get(channel, &(int){0}, 0);
}

CASE(a_cancelled_fiber_is_told_by_a_channel_that_is_ready) {
  filch_pool *const pool = pool_of(1);
  filch_channel *const channel = channel_of(4);
  filch_future *const user = start(pool, use_ready_channel_after_cancel, channel);
  let_all_suspend(pool);
  CHECK(filch_future_cancel(user) == FILCH_PENDING && finish(user) == 0);
  OK(filch_pool_destroy(pool));
  OK(filch_channel_destroy(channel));
}

static int number_of_own_thread(void) {
  static atomic_int threads;
  static _Thread_local int number = -1;
  if (number < 0) number = threads++;
  CHECK(number < 2);
  return number;
}

static int report_home_and_sleep(void *homes) {
  OK(filch_channel_put(homes, &(int){number_of_own_thread()}, FOREVER));
  return sleep_forever(NULL);
}

static int await_sleepers(void *sleepers) {
  while (count_sleepers(NULL) < *(uint64_t *)sleepers) sched_yield();
  return 0;
}

static bool are_all_threads_blocked(void) {
  enum { MOST = 16 };
  pid_t threads[MOST];
  const size_t count = list_worker_threads(threads, MOST);
  return count <= MOST && count_blockings(threads, count) != UINT64_MAX;
}

CASE(fibers_that_come_singly_are_spread_over_the_threads) {
  filch_pool *const pool = pool_of(2);
  filch_channel *const homes = channel_of(1);
  int counts[2] = {0, 0};
  for (int i = 0; i < 40; i++) {
    AWAIT(are_all_threads_blocked()); /* A carrier that is preempted in its last fiber is not idle, and gets none. */
    filch_future *settled = NULL;
    OK(filch_pool_submit(pool, await_sleepers, &(uint64_t){1}, &settled));
    CHECK(finish(settled) == 0);
    int home = 0;
    OK(filch_fiber_start(pool, report_home_and_sleep, homes, NULL));
    OK(filch_channel_get(homes, &home, FOREVER));
    counts[home]++;
  }
  CHECK(counts[0] >= 8 && counts[1] >= 8);
  OK(filch_pool_shutdown_now(pool));
  OK(filch_pool_destroy(pool));
  OK(filch_channel_destroy(homes));
}

static int meet_and_sleep(void *barrier) {
  pthread_barrier_wait(barrier);
  return (int)filch_fiber_sleep(30000000);
}

CASE(a_worker_with_a_fiber_does_not_retire) {
  filch_pool *pool = NULL;
  OK(filch_pool_create(&(filch_pool_config){.max_workers = 3, .idle_ns = 100000}, &pool));
  pthread_barrier_t all_are_running;
  pthread_barrier_init(&all_are_running, NULL, 3);
  filch_future *futures[3];
  for (size_t i = 0; i < 3; i++) futures[i] = start(pool, meet_and_sleep, &all_are_running);
  for (size_t i = 0; i < 3; i++) CHECK(finish(futures[i]) == 0);
  for (filch_pool_stats stats = {.threads = 3}; stats.threads > 1; sched_yield()) OK(filch_pool_snapshot(pool, &stats));
  OK(filch_pool_destroy(pool));
  pthread_barrier_destroy(&all_are_running);
}

CASE(bad_starts_change_nothing) {
  filch_pool *const pool = pool_of(1);
  CHECK(filch_fiber_start(pool, NULL, NULL, NULL) == FILCH_NULL_ARGUMENT);
  CHECK(filch_fiber_start(NULL, do_nothing, NULL, NULL) == FILCH_NULL_ARGUMENT);
  CHECK(filch_fiber_configure(pool, &(filch_fiber_config){.stack_size = 100}) == FILCH_BAD_STACK_SIZE);
  OK(filch_fiber_configure(pool, NULL));
  CHECK(filch_fiber_configure(pool, NULL) == FILCH_IN_USE);
  OK(filch_pool_shutdown(pool));
  CHECK(start_another(pool) == FILCH_SHUT_DOWN);
  OK(filch_pool_destroy(pool));
}
