/* Which error is reported, and what becomes of the other items. play() checks that each is cleaned up at most once. */
#include "tests/pipeline/fixture.h"

TestSuite(errors, .timeout = 60);

static latch first = LATCH_CLOSED, second = LATCH_CLOSED;

/* Item 1 fails in the last stage, only after item 3 has failed in the first. */
static int fail_late_in_an_early_item(scenario *self, size_t number, size_t step) {
  (void)self;
  if (number == 1 && step == 1) latch_wait(&first);
  if (number == 3 && step == 1) {
    latch_open(&first);
    return 33;
  }
  return number == 1 && step == 2 ? 11 : 0;
}

Test(errors, the_earliest_item_is_reported_though_it_fails_last) {
  scenario run = {.kinds = "PS", .count = 100, .capacity = 8, .hook = fail_late_in_an_early_item};
  run_on_workers(2, play, &run);
  expect_outcome(&run, 11, 1);
  cr_assert_eq(run.passed[2], 2);
  cr_assert_eq(run.cleanups[1] + run.cleanups[2] + run.cleanups[3], 3);
}

static int fail_in_the_source(scenario *self, size_t number, size_t step) {
  (void)self;
  if (number == 0 && step == 1) latch_wait(&first);
  if (number < 5) return 0;
  latch_open(&first);
  return -5;
}

Test(errors, items_before_an_error_of_the_source_still_finish) {
  scenario run = {.kinds = "PS", .count = 100, .capacity = 8, .hook = fail_in_the_source};
  run_on_workers(2, play, &run);
  expect_outcome(&run, -5, 5);
  cr_assert_eq(run.made, 5);
}

static int fail_beside_the_source(scenario *self, size_t number, size_t step) {
  (void)self;
  if (number == 1 && step == SOURCE) {
    latch_open(&first);
    latch_wait(&second);
  }
  if (step == SOURCE) return 0;
  latch_wait(&first);
  latch_open(&second);
  return 7;
}

Test(errors, an_item_that_the_source_was_making_is_cleaned_up) {
  scenario run = {.kinds = "S", .count = 100, .capacity = 2, .hook = fail_beside_the_source};
  run_on_workers(2, play, &run);
  expect_outcome(&run, 7, 0);
  cr_assert_eq(run.made, 2);
  cr_assert_eq(run.passed[SOURCE], 2);
  cr_assert_eq(run.cleanups[1], 1);
}

static filch_group outer;

/* Items 0 and 1 are on different threads when the group is cancelled. */
static int ask_after_cancelling(scenario *self, size_t number, size_t step) {
  (void)self;
  if (step != 1) return 0;
  if (number == 0) latch_wait(&first);
  if (number == 1) {
    CHECK(!filch_cancellation_requested());
    filch_group_cancel(&outer);
    latch_open(&first);
  }
  return !filch_cancellation_requested();
}

static int play_as_task(void *run) {
  play(*(scenario **)run);
  return 0;
}

static void play_in_a_group(void *run) {
  filch_group_init(&outer);
  filch_group_spawn(&outer, play_as_task, &run, sizeof run);
  cr_assert_eq(filch_group_wait(&outer, NULL), FILCH_CANCELLED);
}

Test(errors, stages_see_the_cancellation_of_an_outer_group_and_run_on) {
  scenario run = {.kinds = "PS", .count = 20, .capacity = 4, .hook = ask_after_cancelling};
  run_on_workers(2, play_in_a_group, &run);
  expect_outcome(&run, 0, 20);
}
