/* The user's context follows work from thread to thread. */
#include "tests/support/child.h"
#include "tests/support/environment.h"
#include "tests/support/runtimes.h"
#include "tests/support/stealing.h"

TestSuite(context, .timeout = 60);

static char outer_value, inner_value;

static void require_context(void *expected) { REQUIRE(filch_context_get() == expected); }
static void require_everywhere(void *expected) { run_on_every_worker(require_context, expected); }
static void require_after_two_thefts(void *expected) { run_on_thief(require_everywhere, expected); }

static void nest(void *outer) {
  filch_context_run(&inner_value, require_everywhere, &inner_value);
  require_everywhere(outer);
  filch_context_run(NULL, require_everywhere, NULL);
  require_everywhere(outer);
}

static void nest_and_leave(void *unused) {
  (void)unused;
  filch_context_run(&outer_value, nest, &outer_value);
  require_everywhere(NULL);
  cr_assert_null(filch_context_get());
}

Test(context, nests_and_is_restored_on_every_worker) { run_on_each_shape(1, nest_and_leave, NULL); }

Test(context, may_be_set_before_the_first_spawn) {
  use_default_workers("3");
  nest_and_leave(NULL);
}

static void set_in_stolen_task(void *unused) {
  (void)unused;
  run_on_thief(nest, &outer_value);
  filch_context_run(&inner_value, require_after_two_thefts, &inner_value);
  cr_assert_eq(filch_context_get(), &outer_value);
}

static void set_then_steal(void *unused) { filch_context_run(&outer_value, set_in_stolen_task, unused); }

Test(context, a_joiner_takes_on_the_context_of_what_it_helps_with) { run_on_each_shape(2, set_then_steal, NULL); }

static void enter_a_runtime(void *expected) { (void)run_on_workers(3, require_everywhere, expected); }

Test(context, follows_a_call_into_a_runtime) {
  filch_context_run(&outer_value, enter_a_runtime, &outer_value);
  enter_a_runtime(NULL);
}

static void *read_context(void) { return filch_context_get(); }
FILCH_TASK(void *, read_context);

static void free_the_thief(void *busy) {
  latch_open(&((decoy *)busy)->may_end);
  run_on_thief(require_context, &inner_value); /* Thieves take the oldest first, so the earlier spawn has gone too. */
}

static void steal_from_under_a_newer_context(void *unused) {
  (void)unused;
  decoy busy;
  send_decoy(&busy);
  filch_task(read_context) earlier;
  filch_spawn(read_context, &earlier);
  filch_context_run(&inner_value, free_the_thief, &busy);
  cr_assert_null(filch_sync(read_context, &earlier));
  recall_decoy(&busy);
}

Test(context, does_not_reach_earlier_spawns) {
  cr_assert_eq(run_on_workers(2, steal_from_under_a_newer_context, NULL).steals, 3);
}

static void require_on_thief(void *expected) { run_on_thief(require_context, expected); }

static void *serve_requests(void *request) {
  for (uint32_t round = 0; round < 50; round++) filch_context_run(request, require_on_thief, request);
  return NULL;
}

Test(context, stays_apart_between_callers) {
  use_default_workers("3");
  pthread_t callers[6];
  char requests[6] = {0};
  for (size_t i = 0; i < 6; i++) cr_assert_eq(pthread_create(&callers[i], NULL, serve_requests, &requests[i]), 0);
  for (size_t i = 0; i < 6; i++) pthread_join(callers[i], NULL);
  cr_assert_eq(filch_counters_read(NULL).steals, 6UL * 50);
  require_everywhere(NULL);
}
