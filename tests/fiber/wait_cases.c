/* Sleeping, yielding, descriptors, and what a fiber keeps across them. */
#include <errno.h>
#include <fenv.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "tests/fiber/fixture.h"

static int sleep_in_full(void *length) {
  const filch_deadline end = filch_deadline_after((intptr_t)length);
  OK(filch_fiber_sleep((intptr_t)length));
  return filch_deadline_after(0) < end;
}

CASE(no_sleep_ends_early_or_is_held_up_by_a_longer_one) {
  filch_pool *const pool = pool_of(2);
  filch_future *futures[300];
  filch_future *const longest = start(pool, sleep_forever, NULL);
  for (intptr_t i = 0; i < 300; i++) futures[i] = start(pool, sleep_in_full, (void *)(i * 7919 % 300 * 50000 - 1));
  for (size_t i = 0; i < 300; i++) CHECK(finish(futures[i]) == 0);
  OK(filch_pool_shutdown_now(pool));
  CHECK(finish(longest) == FILCH_INTERRUPTED);
  OK(filch_pool_destroy(pool));
}

static int yield_until_set(void *flag) {
  while (!*(volatile bool *)flag) OK(filch_fiber_yield());
  return 0;
}

static int set_flag(void *flag) {
  *(bool *)flag = true;
  return 0;
}

CASE(yielding_lets_fibers_and_plain_jobs_run) {
  filch_pool *const pool = pool_of(1);
  bool flags[2] = {false, false};
  filch_future *const first = start(pool, yield_until_set, &flags[0]);
  filch_future *const second = start(pool, yield_until_set, &flags[1]);
  OK(filch_pool_execute(pool, set_flag, &flags[0]));
  OK(filch_fiber_start(pool, set_flag, &flags[1], NULL));
  CHECK(finish(first) == 0 && finish(second) == 0);
  OK(filch_pool_destroy(pool));
}

typedef struct flood {
  filch_pool *pool;
  bool is_over;
} flood;

static int resubmit(void *argument) {
  flood *const self = argument;
  if (!self->is_over) OK(filch_pool_execute(self->pool, resubmit, self));
  return 0;
}

static int end_flood(void *argument) {
  OK(filch_fiber_sleep(1000000));
  return set_flag(&((flood *)argument)->is_over);
}

CASE(a_queue_that_never_empties_does_not_starve_a_fiber) {
  flood jobs = {.pool = pool_of(1)};
  OK(filch_pool_execute(jobs.pool, resubmit, &jobs));
  CHECK(finish(start(jobs.pool, end_flood, &jobs)) == 0);
  OK(filch_pool_wait(jobs.pool));
  OK(filch_pool_destroy(jobs.pool));
}

static _Thread_local int thread_local_marker;
__attribute__((noinline)) static int *marker_address(void) {
  __asm__ volatile(""); /* Or the compiler would assume that the address stays. */
  return &thread_local_marker;
}

static void keep_state(void *context) {
  const int mode = (uintptr_t)context / sizeof(int) % 2 != 0 ? FE_UPWARD : FE_DOWNWARD;
  const int *const address = marker_address();
  const int error = (int)((uintptr_t)context % 1000) + 1;
  fesetround(mode);
  for (int i = 0; i < 10; i++) {
    errno = error;
    OK(i % 2 != 0 ? filch_fiber_yield() : filch_fiber_sleep(100000));
    CHECK(errno == error && filch_context_get() == context && marker_address() == address && fegetround() == mode);
  }
  fesetround(FE_TONEAREST);
}

static int keep_state_in_two_contexts(void *context) {
  keep_state(context);
  filch_context_run((int *)context + 1, keep_state, (int *)context + 1);
  return filch_context_get() != context;
}

static void start_under_context(void *pool) {
  OK(filch_fiber_start(pool, keep_state_in_two_contexts, filch_context_get(), NULL));
}

CASE(thread_context_errno_and_rounding_stay_with_a_fiber) {
  static int contexts[41];
  filch_pool *const pool = pool_of(3);
  for (size_t i = 0; i < 40; i++) filch_context_run(&contexts[i], start_under_context, pool);
  OK(filch_pool_wait(pool));
  filch_pool_stats stats;
  OK(filch_pool_snapshot(pool, &stats));
  CHECK(stats.completed == 40 && stats.active == 0);
  OK(filch_pool_destroy(pool));
}

static int await_input(void *descriptor) { return (int)filch_fiber_wait_fd(*(int *)descriptor, POLLIN, FOREVER); }

static int meet_each_descriptor_outcome(void *ends) {
  const int own = *(int *)ends;
  OK(filch_fiber_wait_fd(own, POLLOUT, FOREVER));
  CHECK(filch_fiber_wait_fd(own, POLLIN, filch_deadline_after(1000000)) == FILCH_TIMED_OUT);
  CHECK(filch_fiber_wait_fd(own, POLLIN, INT64_MIN) == FILCH_TIMED_OUT);
  CHECK(filch_fiber_wait_fd(-1, POLLIN, FOREVER) == FILCH_BAD_DESCRIPTOR);
  CHECK(filch_fiber_wait_fd(999, POLLIN, FOREVER) == FILCH_BAD_DESCRIPTOR);
  return 0;
}

CASE(several_fibers_wait_for_one_descriptor) {
  filch_pool *const pool = pool_of(1);
  int ends[2];
  CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
  filch_future *const readers[] = {start(pool, await_input, ends), start(pool, await_input, ends)};
  CHECK(finish(start(pool, meet_each_descriptor_outcome, ends)) == 0);
  CHECK(filch_future_poll(readers[0], NULL) == FILCH_PENDING && filch_future_poll(readers[1], NULL) == FILCH_PENDING);
  CHECK(write(ends[1], "x", 1) == 1);
  CHECK(finish(readers[0]) == 0 && finish(readers[1]) == 0);

  filch_future *const abandoned = start(pool, await_input, &ends[1]);
  let_all_suspend(pool);
  CHECK(shutdown(ends[0], SHUT_RDWR) == 0);
  CHECK(finish(abandoned) == 0);
  OK(filch_pool_destroy(pool));
  CHECK(close(ends[0]) == 0 && close(ends[1]) == 0);
}

CASE(an_ordinary_thread_simply_blocks) {
  int ends[2];
  CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
  CHECK(sleep_in_full((void *)2000000) == 0 && meet_each_descriptor_outcome(ends) == 0);
  OK(filch_fiber_yield());
  CHECK(close(ends[0]) == 0 && close(ends[1]) == 0);
}

static int await_future(void *future) { return (int)filch_future_wait(future, NULL); }

static void interrupt_each_wait(bool stops_pool) {
  filch_pool *const pool = pool_of(1);
  filch_pool *const other = pool_of(1);
  filch_channel *const empty = channel_of(1);
  filch_channel *const full = channel_of(1);
  int ends[2];
  CHECK(pipe(ends) == 0 && put_one(full) == 0);
  filch_future *const endless = start(other, sleep_forever, NULL);
  filch_future *const waits[] = {start(pool, sleep_forever, NULL), start(pool, await_input, ends),
                                 start(pool, get_one, empty), start(pool, put_one, full),
                                 start(pool, await_future, endless)};
  let_all_suspend(pool);
  if (stops_pool) OK(filch_pool_shutdown_now(pool));
  for (size_t i = 0; i < sizeof waits / sizeof(filch_future *); i++) {
    CHECK(stops_pool || filch_future_cancel(waits[i]) == FILCH_PENDING);
    CHECK(finish(waits[i]) == FILCH_INTERRUPTED);
  }
  CHECK(filch_future_poll(endless, NULL) == FILCH_PENDING);
  filch_future_release(endless);
  OK(filch_pool_shutdown_now(other));
  OK(filch_pool_destroy(other));
  OK(filch_pool_destroy(pool));
  OK(filch_channel_destroy(empty));
  OK(filch_channel_destroy(full));
  CHECK(close(ends[0]) == 0 && close(ends[1]) == 0);
}

CASE(cancelling_interrupts_each_wait) { interrupt_each_wait(false); }
CASE(stopping_the_pool_interrupts_each_wait) { interrupt_each_wait(true); }
