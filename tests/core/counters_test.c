#include "tests/support/environment.h"
#include "tests/support/fib.h"
#include "tests/support/runtimes.h"
#include "tests/support/stealing.h"
#include "tests/support/threads.h"

TestSuite(counters, .timeout = 60);

Test(counters, one_worker_counts_nothing) {
  bool works = false;
  const filch_counters counters = run_on_workers(1, note_whether_fib_works, &works);
  cr_assert(works);
  cr_assert_arr_eq(&counters, &(filch_counters){0}, sizeof counters);
}

Test(counters, each_event_is_counted) {
  use_default_workers("2");
  AWAIT(count_sleepers(NULL) == 1);
  const filch_counters idle = filch_counters_read(NULL);
  cr_assert(idle.steals == 0 && idle.failed_steals > 0 && idle.sleeps == 1 && idle.wakeups == 0);

  decoy busy;
  send_decoy(&busy);
  const filch_counters working = filch_counters_read(NULL);
  cr_assert(working.steals == 1 && working.sleeps == 1 && working.wakeups == 1);
  recall_decoy(&busy);
}

Test(counters, belong_to_one_runtime_and_outlive_their_callers) {
  use_default_workers("2");
  filch_runtime *runtime = NULL;
  cr_assert_eq(filch_runtime_create(&(filch_runtime_config){.workers = 3}, &runtime), FILCH_OK);
  for (uint64_t round = 1; round <= 3; round++) {
    cr_assert_eq(filch_runtime_run(runtime, meet_every_worker, NULL), FILCH_OK);
    cr_assert_eq(filch_counters_read(runtime).steals, 2 * round);
  }
  cr_assert_eq(filch_counters_read(NULL).steals, 0);
  cr_assert_eq(filch_runtime_destroy(runtime), FILCH_OK);
}

Test(counters, fit_a_smaller_or_larger_struct) {
  use_default_workers("2");
  meet_every_worker(NULL);
  struct {
    filch_counters known;
    uint64_t newer;
  } buffer;
  memset(&buffer, 0xFF, sizeof buffer);
  filch_counters_read_sized(NULL, &buffer.known, sizeof buffer.known.steals);
  cr_assert(buffer.known.steals == 1 && buffer.known.failed_steals == UINT64_MAX);
  filch_counters_read_sized(NULL, &buffer.known, sizeof buffer);
  cr_assert(buffer.known.steals == 1 && buffer.newer == 0);
}
