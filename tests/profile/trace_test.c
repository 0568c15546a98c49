#include <sched.h>

#include "runtime/observe/trace.h"
#include "tests/profile/fixture.h"
#include "tests/support/runtimes.h"
#include "tests/support/stealing.h"

TestSuite(trace, .timeout = 120);

static void rob_a_sleeper(void *unused) {
  while (count_sleepers(NULL) == 0) sched_yield();
  decoy busy;
  send_decoy(&busy);
  recall_decoy(&busy);
  (void)unused;
}

Test(trace, shows_a_sleep_a_steal_and_the_stolen_task_on_one_thread) {
  cr_assert_eq(filch_trace_start(scratch_path()), FILCH_OK);
  (void)run_on_workers(2, rob_a_sleeper, NULL);
  cr_assert_eq(filch_trace_stop(), FILCH_OK);
  json_object *const trace = read_scratch();
  json_object *const task = find_named(trace, "traceEvents", "occupy_thief");
  json_object *const steal = find_named(trace, "traceEvents", "steal");
  cr_assert_eq(number_at(task, "tid"), number_at(steal, "tid"));
  cr_assert_not_null(find_named(trace, "traceEvents", "asleep"));
  cr_assert_eq(number_at(json_object_object_get(trace, "otherData"), "dropped_events"), 0);
  json_object_put(trace);
}

static int tiny_job(void *unused) { return unused != NULL; }

Test(trace, says_what_it_dropped) {
  filch_pool *pool = NULL;
  cr_assert_eq(filch_pool_create(&(filch_pool_config){.workers = 1}, &pool), FILCH_OK);
  cr_assert_eq(filch_trace_start(scratch_path()), FILCH_OK);
  size_t accepted = 0;
  for (int i = 0; i < FILCH_TRACE_CAPACITY + 1000; i++)
    accepted += filch_pool_execute(pool, tiny_job, NULL) == FILCH_OK;
  cr_assert_eq(accepted, FILCH_TRACE_CAPACITY + 1000);
  cr_assert_eq(filch_pool_destroy(pool), FILCH_OK);
  cr_assert_eq(filch_trace_stop(), FILCH_OK);
  json_object *const trace = read_scratch();
  cr_assert_not_null(find_named(trace, "traceEvents", "tiny_job"));
  cr_assert_geq(number_at(json_object_object_get(trace, "otherData"), "dropped_events"), 1000);
  cr_assert_lt(json_object_array_length(json_object_object_get(trace, "traceEvents")), FILCH_TRACE_CAPACITY + 20);
  json_object_put(trace);
}
