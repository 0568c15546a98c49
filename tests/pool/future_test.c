#include "tests/pool/fixture.h"

Test(future, it_is_pending_until_the_job_ends_and_outlives_its_pool) {
  gate busy = GATE_CLOSED;
  filch_pool *const pool = create_busy_pool(&busy, 1, FILCH_FULL_BLOCK);
  probe job = {.error = -42};
  fill(pool, &job, 1);
  int error = 1;
  cr_assert(filch_future_poll(job.future, &error) == FILCH_PENDING && error == 0);
  cr_assert_eq(filch_future_wait_until(job.future, INT64_MIN, NULL), FILCH_TIMED_OUT);
  const filch_deadline deadline = filch_deadline_after(5 * MILLISECOND);
  cr_assert_eq(filch_future_wait_until(job.future, deadline, NULL), FILCH_TIMED_OUT);
  cr_assert_geq(filch_deadline_after(0), deadline);
  latch_open(&busy.exit);
  cr_assert(filch_future_wait_until(job.future, INT64_MAX - 1, &error) == FILCH_FAILED && error == -42);
  finish(pool);
  cr_assert(filch_future_poll(job.future, &error) == FILCH_FAILED && error == -42);
  cr_assert_eq(filch_future_wait_until(job.future, 0, NULL), FILCH_FAILED);
  cr_assert_eq(filch_future_cancel(job.future), FILCH_TOO_LATE);
  expect_ends(&job, 1, FILCH_FAILED);
}

Test(future, deadlines_saturate) {
  cr_assert_eq(filch_deadline_after(INT64_MAX), FILCH_NO_DEADLINE);
  cr_assert_eq(filch_deadline_after(INT64_MAX - 1), FILCH_NO_DEADLINE);
  const filch_deadline before = filch_deadline_after(0);
  cr_assert_geq(filch_deadline_after(INT64_MIN), before);
}

Test(future, only_a_queued_job_can_be_cancelled_and_only_once) {
  gate busy = GATE_CLOSED;
  filch_pool *const pool = create_pool((filch_pool_config){.workers = 1});
  filch_future *running = NULL;
  cr_assert_eq(filch_pool_submit(pool, wait_at_gate, &busy, &running), FILCH_OK);
  AWAIT(busy.arrivals == 1);
  probe job = {0};
  fill(pool, &job, 1);
  cr_assert_eq(filch_future_cancel(running), FILCH_TOO_LATE);
  cr_assert_eq(filch_future_cancel(job.future), FILCH_OK);
  cr_assert_eq(filch_future_cancel(job.future), FILCH_TOO_LATE);
  latch_open(&busy.exit);
  cr_assert_eq(wait_and_release(running), FILCH_OK);
  cr_assert_eq(finish(pool).cancelled, 1);
  expect_ends(&job, 1, FILCH_CANCELLED);
}

static int completions;

static void note_completion(filch_status outcome, int error, void *turn) {
  REQUIRE(outcome == FILCH_FAILED && error == 9);
  *(int *)turn = ++completions;
}

Test(future, callbacks_run_once_in_order_even_if_it_is_released_or_ready) {
  gate busy = GATE_CLOSED;
  filch_pool *const pool = create_busy_pool(&busy, 2, FILCH_FULL_BLOCK);
  probe jobs[] = {{.error = 9}, {.error = 9}};
  int turns[3] = {0};
  fill(pool, jobs, 2);
  for (int i = 0; i < 2; i++)
    cr_assert_eq(filch_future_on_completion(jobs[0].future, note_completion, &turns[i]), FILCH_OK);
  filch_future_release(jobs[0].future);
  cr_assert_eq(completions, 0);
  latch_open(&busy.exit);
  finish(pool);
  cr_assert_eq(filch_future_on_completion(jobs[1].future, note_completion, &turns[2]), FILCH_OK);
  cr_assert(turns[0] == 1 && turns[1] == 2 && turns[2] == 3 && jobs[0].runs == 1);
  filch_future_release(jobs[1].future);
}

static void *wait_for_success(void *future) {
  REQUIRE(filch_future_wait(future, NULL) == FILCH_OK);
  return NULL;
}

Test(future, every_waiter_wakes) {
  gate busy = GATE_CLOSED;
  filch_pool *const pool = create_busy_pool(&busy, 1, FILCH_FULL_BLOCK);
  probe job = {0};
  fill(pool, &job, 1);
  pthread_t waiters[5];
  for (size_t i = 0; i < 5; i++) cr_assert_eq(pthread_create(&waiters[i], NULL, wait_for_success, job.future), 0);
  cr_assert_eq(filch_future_wait_until(job.future, filch_deadline_after(10 * MILLISECOND), NULL), FILCH_TIMED_OUT);
  latch_open(&busy.exit);
  for (size_t i = 0; i < 5; i++) pthread_join(waiters[i], NULL);
  expect_ends(&job, 1, FILCH_OK);
  finish(pool);
}
