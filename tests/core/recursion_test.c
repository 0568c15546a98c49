/* Recursion, the untyped join, and the query for demand. */
#include "tests/support/environment.h"
#include "tests/support/fib.h"
#include "tests/support/runtimes.h"
#include "tests/support/stealing.h"
#include "tests/support/threads.h"

TestSuite(recursion, .timeout = 120);

static void check_fib(void *unused) {
  (void)unused;
  cr_assert_eq(fib(27), 196418);
}

Test(recursion, fib_on_each_shape) { run_on_each_shape(1, check_fib, NULL); }
Test(recursion, fib_needs_no_set_up) { check_fib(NULL); }

/* ---- Chains ---- */

typedef struct chain {
  uint32_t links;
  uint32_t stolen_every; /* 0 leaves stealing to chance. */
  uint32_t length;
} chain;

static void follow_chain(void *context);
FILCH_VOID_TASK(follow_chain, void *);

static void follow_chain(void *context) {
  chain *const rest = context;
  if (rest->links-- == 0) return;
  if (rest->stolen_every != 0 && rest->links % rest->stolen_every == 0) {
    run_on_thief(follow_chain, rest);
  } else {
    filch_task(follow_chain) next;
    filch_spawn(follow_chain, &next, rest);
    filch_sync(follow_chain, &next);
  }
  rest->length++;
}

enum { DEEP = 100000 };

static void check_deep_chain(void *stolen_every) {
  chain deep = {.links = DEEP, .stolen_every = *(const uint32_t *)stolen_every};
  follow_chain(&deep);
  if (deep.length != DEEP) abort();
}

typedef struct deep_run {
  filch_runtime *runtime;
  uint32_t stolen_every;
  filch_status status;
} deep_run;

static void *enter_deep_run(void *context) {
  deep_run *const run = context;
  run->status = filch_runtime_run(run->runtime, check_deep_chain, &run->stolen_every);
  return NULL;
}

/* The caller gets as much stack as a worker has by default. */
static uint64_t steals_in_deep_chain(filch_runtime_config config, uint32_t stolen_every) {
  deep_run run = {.stolen_every = stolen_every};
  cr_assert_eq(filch_runtime_create(&config, &run.runtime), FILCH_OK);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, (size_t)64 << 20);
  pthread_t caller;
  cr_assert_eq(pthread_create(&caller, &attributes, enter_deep_run, &run), 0);
  pthread_join(caller, NULL);
  pthread_attr_destroy(&attributes);
  cr_assert_eq(run.status, FILCH_OK);
  const uint64_t steals = filch_counters_read(run.runtime).steals;
  cr_assert_eq(filch_runtime_destroy(run.runtime), FILCH_OK);
  return steals;
}

Test(recursion, a_chain_100000_deep) {
  cr_assert_eq(steals_in_deep_chain((filch_runtime_config){.workers = 1}, 0), 0);
  (void)steals_in_deep_chain((filch_runtime_config){.workers = 4}, 0);
  (void)steals_in_deep_chain((filch_runtime_config){.workers = 2, .fenced = 1}, 0);
}

Test(recursion, a_deep_chain_that_passes_between_threads) {
  cr_assert_geq(steals_in_deep_chain((filch_runtime_config){.workers = 2}, DEEP / 100), 100);
}

/* ---- filch_join ---- */

typedef struct span {
  uint64_t begin, end, sum;
} span;

static void sum_span(void *context) {
  span *const whole = context;
  if (whole->end - whole->begin == 1) {
    whole->sum += whole->begin;
    return;
  }
  span left = {whole->begin, whole->begin + (whole->end - whole->begin) / 2, 0};
  span right = {left.end, whole->end, 0};
  filch_join(sum_span, &left, sum_span, &right);
  whole->sum += left.sum + right.sum;
}

static void check_joined_sum(void *unused) {
  (void)unused;
  span all = {1, 100001, 0};
  sum_span(&all);
  cr_assert_eq(all.sum, 5000050000);
}

Test(recursion, join_calls_each_side_once) { run_on_each_shape(1, check_joined_sum, NULL); }

typedef struct side {
  pthread_barrier_t *both_have_begun;
  pid_t thread;
} side;

static void meet_other_side(void *context) {
  side *const own = context;
  pthread_barrier_wait(own->both_have_begun);
  own->thread = gettid();
}

static void check_sides_overlap(void *unused) {
  (void)unused;
  pthread_barrier_t barrier;
  pthread_barrier_init(&barrier, NULL, 2);
  side first = {&barrier, 0};
  side second = {&barrier, 0};
  filch_join(meet_other_side, &first, meet_other_side, &second);
  pthread_barrier_destroy(&barrier);
  cr_assert_eq(first.thread, gettid());
  cr_assert(second.thread != 0 && second.thread != gettid());
}

Test(recursion, join_runs_the_first_here_and_the_second_in_parallel) {
  run_on_each_shape(2, check_sides_overlap, NULL);
}

/* ---- filch_wants_tasks ---- */

static void expect_no_demand(void *unused) {
  (void)unused;
  cr_assert_not(filch_wants_tasks());
  cr_assert(fib_works());
  cr_assert_not(filch_wants_tasks());
}

Test(recursion, one_worker_wants_no_tasks) { (void)run_on_workers(1, expect_no_demand, NULL); }

static void check_demand_follows_the_queue(void *unused) {
  (void)unused;
  enum { PLENTY = 64 };
  cr_assert(filch_wants_tasks());
  decoy busy;
  send_decoy(&busy);

  filch_task(fib) queued[PLENTY];
  uint32_t count = 0;
  while (count < PLENTY && filch_wants_tasks()) filch_spawn(fib, &queued[count++], 1);
  cr_expect(count > 0 && count < PLENTY, "demand ended after %u spawns", count);

  latch_open(&busy.may_end);
  AWAIT(filch_wants_tasks()); /* The thief drains the queue. */
  while (count > 0) cr_assert_eq(filch_sync(fib, &queued[--count]), 1);
  recall_decoy(&busy);
  cr_assert(filch_wants_tasks());
}

Test(recursion, demand_ends_with_a_few_queued_and_returns_when_they_are_stolen) {
  (void)run_on_workers(2, check_demand_follows_the_queue, NULL);
  (void)run_with_config((filch_runtime_config){.workers = 2, .fenced = 1}, check_demand_follows_the_queue, NULL);
}

Test(recursion, asking_for_demand_starts_the_default_runtime) {
  use_default_workers("2");
  cr_assert(filch_wants_tasks());
  cr_assert_eq(count_worker_threads(), 1);
}
