#include <pthread.h>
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

static void do_nothing(void *unused) { (void)unused; }

static void call_in(void *unused) { filch_join(do_nothing, unused, do_nothing, unused); }

static void *call_from_thread(void *unused) {
  (void)run_on_workers(1, call_in, unused);
  return NULL;
}

static bool has_text(json_object *object, const char *key, const char *text) {
  const char *const found = json_object_get_string(json_object_object_get(object, key));
  return found != NULL && strcmp(found, text) == 0;
}

Test(trace, a_caller_that_never_steals_or_sleeps_has_a_row_with_an_event) {
  cr_assert_eq(filch_trace_start(scratch_path()), FILCH_OK);
  pthread_t caller;
  cr_assert_eq(pthread_create(&caller, NULL, call_from_thread, NULL), 0);
  cr_assert_eq(pthread_join(caller, NULL), 0);
  cr_assert_eq(filch_trace_stop(), FILCH_OK);
  json_object *const trace = read_scratch();
  json_object *const events = json_object_object_get(trace, "traceEvents");
  size_t rows = 0;
  size_t marks = 0;
  for (size_t i = 0; i < json_object_array_length(events); i++) {
    rows += has_text(json_object_array_get_idx(events, i), "name", "thread_name");
    marks += has_text(json_object_array_get_idx(events, i), "name", "first seen");
  }
  cr_assert_eq(rows, 2);
  cr_assert_eq(marks, 2);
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
