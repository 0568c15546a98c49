/* An idle worker gives up its wait only after sleeping its longest. */
#include "runtime/scheduler/sleep.h"
#include "tests/support/check.h"
#include "tests/support/runtimes.h"
#include "tests/support/stealing.h"

TestSuite(park, .timeout = 60);

static int times_over;

/* As when another worker takes the job that ended the wait. */
static bool is_over_for_a_while(const void *unused) {
  (void)unused;
  return times_over-- > 0;
}

static void park(void *is_wanted) {
  const filch_wait wait = {.is_over = is_over_for_a_while, .most_sleep_ns = 1000};
  *(bool *)is_wanted = filch_searcher_park(filch_self.member, &wait);
  filch_searcher_end(filch_self.member, &wait, false);
}

static void park_the_worker(void *is_wanted) { run_on_thief(park, is_wanted); }

Test(park, a_wait_that_was_briefly_over_is_not_given_up) {
  bool is_wanted = false;
  times_over = 1;
  (void)run_on_workers(2, park_the_worker, &is_wanted);
  cr_assert(is_wanted);
}
