/* Fibers and plain jobs that wait for each other. */
#include <poll.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "tests/fiber/fixture.h"
#include "tests/support/fib.h"
#include "tests/support/latch.h"

/* ---- A plain job lends its place ---- */

static int nap_and_spawn(void *unused) {
  OK(filch_fiber_sleep(20000));
  return !fib_works() || do_nothing(unused);
}

static int start_and_await(void *pool) {
  filch_task(fib) queued;
  filch_future *children[4];
  for (size_t i = 0; i < 4; i++) children[i] = start(pool, nap_and_spawn, NULL);
  for (size_t i = 0; i < 4; i++) CHECK(finish(children[i]) == 0);
  filch_spawn(fib, &queued, 15);
  return filch_sync(fib, &queued) != 610;
}

CASE(plain_jobs_may_fill_the_workers_and_wait_for_fibers) {
  for (size_t workers = 1; workers <= 3; workers++) {
    filch_pool *const pool = pool_of(workers);
    filch_future *parents[20];
    for (size_t i = 0; i < 20; i++) parents[i] = submit(pool, start_and_await, pool);
    for (size_t i = 0; i < 20; i++) CHECK(finish(parents[i]) == 0);
    OK(filch_pool_destroy(pool));
  }
}

typedef struct errand {
  filch_pool *pool;
  filch_future *awaited;
  latch has_begun;
} errand;

static int await_errand(void *argument) {
  errand *const own = argument;
  latch_open(&own->has_begun);
  return finish(own->awaited);
}

CASE(a_plain_job_may_wait_for_a_fiber_of_its_own_worker) {
  filch_pool *const pool = pool_of(1);
  filch_channel *const channel = channel_of(1);
  errand own = {pool, start(pool, get_one, channel), LATCH_CLOSED};
  filch_future *const waiter = submit(pool, await_errand, &own);
  latch_wait(&own.has_begun);
  CHECK(put_one(channel) == 0 && finish(waiter) == 0);
  OK(filch_pool_destroy(pool));
  OK(filch_channel_destroy(channel));
}

/* ---- Waits inside other constructs ---- */

static filch_job held_job;

static int call_held_job(void *args) { return held_job(*(void **)args); }

static int in_group_task(void *argument) {
  filch_group group;
  filch_group_init(&group);
  filch_group_spawn(&group, call_held_job, &argument, sizeof argument);
  int error = 0;
  (void)filch_group_wait(&group, &error);
  return error;
}

static int submit_and_await(void *pool) { return finish(submit(pool, nap_and_spawn, NULL)); }

CASE(a_fiber_may_wait_inside_a_groups_task) {
  filch_pool *const pool = pool_of(1);
  held_job = submit_and_await;
  CHECK(finish(start(pool, in_group_task, pool)) == 0);
  held_job = start_and_await;
  CHECK(finish(start(pool, in_group_task, pool)) == 0);
  OK(filch_pool_destroy(pool));
}

static int announce_and_sleep(void *has_begun) {
  latch_open(has_begun);
  return sleep_forever(NULL);
}

static int start_sleeper_and_await(void *argument) {
  errand *const own = argument;
  return finish(start(own->pool, announce_and_sleep, &own->has_begun));
}

CASE(a_fiber_that_its_waiter_starts_can_be_interrupted) {
  held_job = start_sleeper_and_await;
  const filch_job waiters[] = {start_sleeper_and_await, in_group_task};
  for (size_t i = 0; i < 2; i++) {
    errand own = {pool_of(1), NULL, LATCH_CLOSED};
    filch_future *const waiter = submit(own.pool, waiters[i], &own);
    latch_wait(&own.has_begun);
    OK(filch_pool_shutdown_now(own.pool));
    CHECK(finish(waiter) == FILCH_INTERRUPTED);
    OK(filch_pool_destroy(own.pool));
  }
}

static filch_channel *receivers_channel;

static int start_receiver_and_await(void *argument) {
  errand *const own = argument;
  own->awaited = start(own->pool, get_one, receivers_channel);
  return await_errand(own);
}

CASE(a_groups_task_may_wait_for_a_fiber_of_the_only_worker) {
  receivers_channel = channel_of(1);
  held_job = start_receiver_and_await;
  for (int is_fiber = 0; is_fiber <= 1; is_fiber++) {
    errand own = {pool_of(1), NULL, LATCH_CLOSED};
    filch_future *const waiter = (is_fiber ? start : submit)(own.pool, in_group_task, &own);
    latch_wait(&own.has_begun);
    CHECK(put_one(receivers_channel) == 0 && finish(waiter) == 0);
    OK(filch_pool_destroy(own.pool));
  }
  OK(filch_channel_destroy(receivers_channel));
}

static int blocks_signals(void *unused) {
  sigset_t blocked;
  CHECK(pthread_sigmask(SIG_BLOCK, NULL, &blocked) == 0);
  return sigismember(&blocked, SIGUSR1) + do_nothing(unused);
}

static void await_other_fiber(void *pool) {
  CHECK(!blocks_signals(NULL) && finish(start(pool, blocks_signals, NULL)) == 1 && !blocks_signals(NULL));
}

static int wait_with_host_masks(void *pool) {
  filch_call_with_host_masks(await_other_fiber, pool);
  return !blocks_signals(NULL);
}

CASE(no_other_fiber_runs_with_the_masks_that_one_has_borrowed) {
  filch_pool *const pool = pool_of(1);
  CHECK(finish(start(pool, wait_with_host_masks, pool)) == 0);
  OK(filch_pool_destroy(pool));
}

static int count_workers(void *unused) { return (int)filch_worker_count() + do_nothing(unused); }

static void await_from_other_runtime(void *pool) {
  CHECK(finish(start(pool, count_workers, NULL)) == 1 && filch_worker_count() == 3 && fib_works());
}

static int enter_other_runtime(void *pool) {
  filch_runtime *runtime = NULL;
  OK(filch_runtime_create(&(filch_runtime_config){.workers = 3}, &runtime));
  filch_task(fib) queued;
  filch_spawn(fib, &queued, 10);
  OK(filch_runtime_run(runtime, await_from_other_runtime, pool));
  CHECK(filch_sync(fib, &queued) == 55);
  return (int)filch_runtime_destroy(runtime);
}

CASE(a_fiber_suspends_inside_another_runtime) {
  filch_pool *const pool = pool_of(1);
  CHECK(finish(start(pool, enter_other_runtime, pool)) == 0);
  OK(filch_pool_destroy(pool));
}

static int overfill_queue(void *pool) {
  filch_future *const filler = submit(pool, do_nothing, NULL);
  return finish(submit(pool, start_and_await, pool)) + finish(filler);
}

CASE(a_job_that_a_fiber_runs_as_its_caller_may_wait_for_fibers) {
  filch_pool *pool = NULL;
  OK(filch_pool_create(&(filch_pool_config){.workers = 1, .queue_capacity = 1, .when_full = FILCH_FULL_CALLER_RUNS},
                       &pool));
  CHECK(finish(start(pool, overfill_queue, pool)) == 0);
  filch_pool_stats stats;
  OK(filch_pool_snapshot(pool, &stats));
  CHECK(stats.caller_ran == 1);
  OK(filch_pool_destroy(pool));
}

typedef struct overflow {
  filch_pool *pool;
  pthread_t submitter;
} overflow;

static int nap_and_stop_pool(void *argument) {
  const overflow *const own = argument;
  CHECK(pthread_equal(own->submitter, pthread_self()));
  OK(filch_fiber_yield());
  OK(filch_fiber_sleep(1000));
  CHECK(finish(start(own->pool, do_nothing, NULL)) == 0);
  OK(filch_pool_shutdown_now(own->pool));
  return sleep_forever(NULL);
}

static int await_fiber_as_submitter(void *argument) {
  return finish(start(((overflow *)argument)->pool, nap_and_stop_pool, argument));
}

static int submit_to_full_queue(void *argument) {
  overflow *const own = argument;
  own->submitter = pthread_self();
  return finish(submit(own->pool, await_fiber_as_submitter, own));
}

CASE(a_job_that_an_outside_submitter_runs_needs_no_worker_for_the_fiber_that_it_awaits) {
  for (unsigned variant = 0; variant < 4; variant++) {
    const unsigned workers = 1 + variant % 2;
    overflow own = {0};
    OK(filch_pool_create(
        &(filch_pool_config){.workers = workers, .queue_capacity = 1, .when_full = FILCH_FULL_CALLER_RUNS}, &own.pool));
    blockade all;
    block_workers(own.pool, workers, &all);
    OK(filch_pool_execute(own.pool, do_nothing, NULL));
    filch_pool *const other = pool_of(1);
    CHECK((variant < 2 ? submit_to_full_queue(&own) : finish(start(other, submit_to_full_queue, &own))) ==
          FILCH_INTERRUPTED);
    latch_open(&all.may_end);
    OK(filch_pool_destroy(own.pool));
    OK(filch_pool_destroy(other));
  }
}

static int await_timer(void *unused) {
  const int timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
  CHECK(timer >= 0 && timerfd_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 2000000}, NULL) == 0);
  return (int)filch_fiber_wait_fd(timer, POLLIN, FOREVER) + close(timer) + do_nothing(unused);
}

static int await_first_fiber(void *pool) { return finish(start(pool, await_timer, NULL)); }

static void *submit_in_background(void *pool) {
  CHECK(setpriority(PRIO_PROCESS, (id_t)gettid(), 19) == 0 && finish(submit(pool, await_first_fiber, pool)) == 0);
  return NULL;
}

/* The threads that such a submitter starts for the pool only stand by, until a worker takes a fiber. */
CASE(a_fiber_that_a_background_submitter_runs_may_wait_for_a_descriptor) {
  filch_pool *pool = NULL;
  OK(filch_pool_create(&(filch_pool_config){.workers = 1, .queue_capacity = 1, .when_full = FILCH_FULL_CALLER_RUNS},
                       &pool));
  blockade all;
  block_workers(pool, 1, &all);
  OK(filch_pool_execute(pool, do_nothing, NULL));
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, submit_in_background, pool) == 0 && pthread_join(thread, NULL) == 0);
  latch_open(&all.may_end);
  OK(filch_pool_destroy(pool));
}

/* ---- A pool of one worker ---- */

static _Thread_local int calls_on_thread;

static int count_call(void *unused) { return ++calls_on_thread + do_nothing(unused); }

static int await_job_and_count_call(void *pool) {
  CHECK(finish(submit(pool, count_call, NULL)) == 2);
  return count_call(NULL);
}

CASE(the_jobs_and_fibers_of_one_worker_share_its_thread) {
  filch_pool *const pool = pool_of(1);
  CHECK(finish(submit(pool, count_call, NULL)) == 1 && finish(start(pool, await_job_and_count_call, pool)) == 3);
  OK(filch_pool_destroy(pool));
}

/* The first wait takes both fibers from the queue, and runs one. */
static int await_two_then_amid_spawn(void *pool) {
  filch_future *const children[] = {start(pool, do_nothing, NULL), start(pool, do_nothing, NULL)};
  CHECK(finish(children[0]) == 0);
  filch_task(fib) queued;
  filch_spawn(fib, &queued, 10);
  CHECK(finish(children[1]) == 0);
  return filch_sync(fib, &queued) != 55;
}

CASE(a_job_amid_spawns_finds_a_fiber_that_its_earlier_wait_took) {
  filch_pool *const pool = pool_of(1);
  CHECK(finish(submit(pool, await_two_then_amid_spawn, pool)) == 0);
  OK(filch_pool_destroy(pool));
}

/* ---- A fiber's map ---- */

static int use_large_frame(void *item) {
  volatile char frame[4 * FILCH_MIN_STACK_SIZE];
  for (size_t i = sizeof frame; i > 0; i -= 1024) frame[i - 1] = 1;
  *(char *)item = frame[1023];
  return 0;
}

static int map_many(void *pool) {
  char items[20] = {0};
  OK(filch_pool_map(pool, use_large_frame, items, sizeof items, 1, NULL, NULL));
  for (size_t i = 0; i < sizeof items; i++) CHECK(items[i] == 1);
  return 0;
}

static int await_mapper(void *pool) { return finish(start(pool, map_many, pool)); }

CASE(a_map_runs_no_item_on_a_fibers_stack) {
  filch_pool *pool = NULL;
  OK(filch_pool_create(&(filch_pool_config){.workers = 1, .queue_capacity = 2}, &pool));
  OK(filch_fiber_configure(pool, &(filch_fiber_config){.stack_size = (size_t)2 * FILCH_MIN_STACK_SIZE}));
  CHECK(finish(start(pool, map_many, pool)) == 0);
  held_job = await_mapper;
  CHECK(finish(start(pool, in_group_task, pool)) == 0);
  OK(filch_pool_destroy(pool));
}
