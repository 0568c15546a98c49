/* The order in which jobs start. */
#include "tests/pool/fixture.h"

enum { JOBS = 600 };
static size_t turns[JOBS];
static size_t next_turn;

static int take_turn(void *turn) {
  *(size_t *)turn = next_turn++;
  return 0;
}

/* Queues `count` jobs, of the three priorities in rotation from the lowest, and then lets one worker run them. */
static void run_rotation(size_t count) {
  gate busy = GATE_CLOSED;
  filch_pool *const pool = create_busy_pool(&busy, JOBS, FILCH_FULL_REJECT);
  for (size_t i = 0; i < count; i++) {
    const filch_job_options options = {.priority = (filch_priority)(FILCH_PRIORITY_LOW + (int)(i % 3))};
    cr_assert_eq(filch_pool_submit_with(pool, take_turn, &turns[i], &options, NULL), FILCH_OK);
  }
  latch_open(&busy.exit);
  finish(pool);
}

Test(order, higher_priorities_start_first) {
  run_rotation(9);
  const size_t expected[] = {6, 3, 0, 7, 4, 1, 8, 5, 2};
  cr_assert_arr_eq(turns, expected, sizeof expected);
}

Test(order, ageing_gives_every_priority_turns_and_keeps_each_in_order) {
  run_rotation(JOBS);
  cr_assert(turns[0] >= 16 && turns[1] >= 16 && turns[0] <= 17 && turns[1] <= 17);
  for (size_t i = 3; i < JOBS; i++) cr_assert(turns[i] > turns[i - 3] && turns[i] - turns[i - 3] <= 18);
  cr_assert_lt(turns[JOBS - 1], JOBS / 2);
}

Test(order, cancelling_from_the_middle_keeps_the_order_and_frees_the_slot) {
  gate busy = GATE_CLOSED;
  filch_pool *const pool = create_busy_pool(&busy, JOBS + 1, FILCH_FULL_REJECT);
  filch_future *kept[JOBS];
  for (size_t i = 0; i < JOBS; i++) {
    cr_assert_eq(filch_pool_submit(pool, take_turn, &turns[i], &kept[i]), FILCH_OK);
    for (int gap = 0; gap < 20; gap++) {
      probe doomed = {0};
      fill(pool, &doomed, 1);
      cr_assert_eq(filch_future_cancel(doomed.future), FILCH_OK);
      expect_ends(&doomed, 1, FILCH_CANCELLED);
    }
  }
  /* These have moved, as the gaps were closed up. */
  for (size_t i = 1; i < JOBS; i += 2) cr_assert_eq(filch_future_cancel(kept[i]), FILCH_OK);
  latch_open(&busy.exit);
  for (size_t i = 0; i < JOBS; i++) {
    cr_assert_eq(wait_and_release(kept[i]), i % 2 == 0 ? FILCH_OK : FILCH_CANCELLED);
    cr_assert_eq(turns[i], i % 2 == 0 ? i / 2 : 0);
  }
  finish(pool);
}

Test(order, a_stream_through_a_small_queue_stays_in_order) {
  filch_pool *const pool = create_pool((filch_pool_config){.workers = 1, .queue_capacity = 3});
  for (size_t i = 0; i < JOBS; i++) cr_assert_eq(filch_pool_execute(pool, take_turn, &turns[i]), FILCH_OK);
  cr_assert_leq(finish(pool).peak_queued, 3);
  for (size_t i = 0; i < JOBS; i++) cr_assert_eq(turns[i], i);
}
