/* A large default runtime starts most of its threads behind its first caller's back. */
#include <criterion/criterion.h>
#include <errno.h>
#include <stdatomic.h>

#include "tests/support/child.h"
#include "tests/support/environment.h"
#include "tests/support/fib.h"
#include "tests/support/stealing.h"
#include "tests/support/threads.h"

TestSuite(start, .timeout = 60);

int real_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *) __asm__("__real_pthread_create");
int held_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*main)(void *),
                void *argument) __asm__("__wrap_pthread_create");

static _Thread_local bool is_first_caller;
static atomic_uint started_by_caller;
static latch is_worker_starting = LATCH_CLOSED, may_workers_start = LATCH_CLOSED;
static atomic_int refusals_to_come;

int held_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*main)(void *), void *argument) {
  if (is_first_caller) {
    started_by_caller++;
  } else {
    latch_open(&is_worker_starting);
    latch_wait(&may_workers_start);
    if (refusals_to_come-- > 0) return EAGAIN;
  }
  return real_create(thread, attributes, main, argument);
}

static void make_first_call(void) {
  use_default_workers("200");
  is_first_caller = true;
  REQUIRE(fib_works());
  REQUIRE(filch_worker_count() == 200 && started_by_caller == 15);
  latch_wait(&is_worker_starting);
}

Test(start, the_first_call_returns_before_most_threads_exist_and_then_all_work) {
  make_first_call();
  latch_open(&may_workers_start);
  meet_every_worker(NULL);
  cr_assert_eq(count_worker_threads(), 199);
}

Test(start, work_goes_on_if_the_later_threads_are_refused) {
  refusals_to_come = 1000;
  make_first_call();
  latch_open(&may_workers_start);
  AWAIT(count_sleepers(NULL) == 15);
  run_on_thief(note_whether_fib_works, &(bool){false});
  cr_assert_eq(count_worker_threads(), 15);
}

Test(start, describing_the_runtime_waits_for_every_thread_and_a_refusal_costs_only_one) {
  refusals_to_come = 1;
  make_first_call();
  latch_open(&may_workers_start);
  cr_assert_gt(filch_runtime_describe(NULL, NULL, 0), 0);
  cr_assert_eq(count_worker_threads(), 198);
}

static void exit_while_threads_start(void *unused) {
  (void)unused;
  make_first_call();
  latch_open(&may_workers_start);
  exit(0); /* NOLINT(concurrency-mt-unsafe): that is the point. */
}

Test(start, exit_is_safe_meanwhile) {
  for (int round = 0; round < 10; round++) cr_assert(passes_in_child(exit_while_threads_start, NULL));
}
