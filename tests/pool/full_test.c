/* The bound, and each policy for a queue that has reached it. */
#include "tests/pool/fixture.h"

Test(full, the_default_queue_is_bounded_and_an_unbounded_one_is_not) {
  static probe jobs[5000];
  const size_t capacities[] = {0, FILCH_UNBOUNDED};
  const size_t expected[] = {1024, 5000};
  for (size_t i = 0; i < 2; i++) {
    memset(jobs, 0, sizeof jobs);
    gate busy = GATE_CLOSED;
    filch_pool *const pool = create_busy_pool(&busy, capacities[i], FILCH_FULL_REJECT);
    size_t accepted = 0;
    while (accepted < 5000 && submit_probe(pool, &jobs[accepted]) == FILCH_OK) accepted++;
    cr_assert_eq(accepted, expected[i]);
    latch_open(&busy.exit);
    expect_ends(jobs, accepted, FILCH_OK);
    cr_assert_eq(finish(pool).peak_queued, accepted);
  }
}

Test(full, reject_leaves_the_job_with_its_caller) {
  gate busy = GATE_CLOSED;
  filch_pool *const pool = create_busy_pool(&busy, 2, FILCH_FULL_REJECT);
  probe jobs[3] = {0};
  fill(pool, jobs, 2);
  cr_assert_eq(submit_probe(pool, &jobs[2]), FILCH_REJECTED);
  const filch_pool_stats stats = stats_of(pool);
  cr_assert(stats.active == 1 && stats.queued == 2 && stats.submitted == 3 && stats.rejected == 1);
  latch_open(&busy.exit);
  expect_ends(jobs, 2, FILCH_OK);
  finish(pool);
  cr_assert(is_untouched(&jobs[2]));
}

Test(full, caller_runs_ends_the_job_before_submit_returns) {
  gate busy = GATE_CLOSED;
  filch_pool *const pool = create_busy_pool(&busy, 1, FILCH_FULL_CALLER_RUNS);
  probe jobs[] = {{.error = 0}, {.error = 3}};
  fill(pool, jobs, 2);
  cr_assert(jobs[0].runs == 0 && pthread_equal(jobs[1].thread, pthread_self()));
  expect_ends(&jobs[1], 1, FILCH_FAILED);
  latch_open(&busy.exit);
  expect_ends(jobs, 1, FILCH_OK);
  const filch_pool_stats stats = finish(pool);
  cr_assert(stats.caller_ran == 1 && stats.failed == 1 && stats.rejected == 0);
}

Test(full, discard_drops_the_newest_and_discard_oldest_the_oldest) {
  for (size_t drops_oldest = 0; drops_oldest <= 1; drops_oldest++) {
    gate busy = GATE_CLOSED;
    filch_pool *const pool = create_busy_pool(&busy, 16, drops_oldest ? FILCH_FULL_DISCARD_OLDEST : FILCH_FULL_DISCARD);
    probe jobs[100] = {0};
    fill(pool, jobs, 100);
    expect_ends(&jobs[drops_oldest ? 0 : 16], 84, FILCH_DISCARDED);
    latch_open(&busy.exit);
    expect_ends(&jobs[drops_oldest ? 84 : 0], 16, FILCH_OK);
    const filch_pool_stats stats = finish(pool);
    cr_assert(stats.discarded == 84 && stats.submitted == 101 && stats.peak_queued == 16);
  }
}

Test(full, discard_oldest_never_drops_a_job_for_one_of_lower_priority) {
  gate busy = GATE_CLOSED;
  filch_pool *const pool = create_busy_pool(&busy, 2, FILCH_FULL_DISCARD_OLDEST);
  probe jobs[4] = {0};
  const filch_priority priorities[] = {FILCH_PRIORITY_HIGH, FILCH_PRIORITY_LOW, FILCH_PRIORITY_NORMAL,
                                       FILCH_PRIORITY_LOW};
  for (size_t i = 0; i < 4; i++) {
    cr_assert_eq(submit_probe_with(pool, &jobs[i], (filch_job_options){.priority = priorities[i]}), FILCH_OK);
  }
  latch_open(&busy.exit);
  for (size_t i = 0; i < 4; i++) expect_ends(&jobs[i], 1, i % 2 == 0 ? FILCH_OK : FILCH_DISCARDED);
  finish(pool);
}

Test(full, a_submit_that_never_waits_neither_blocks_nor_runs_the_job) {
  const filch_full_policy policies[] = {FILCH_FULL_BLOCK, FILCH_FULL_CALLER_RUNS};
  for (size_t i = 0; i < 2; i++) {
    gate busy = GATE_CLOSED;
    filch_pool *const pool = create_busy_pool(&busy, 1, policies[i]);
    probe jobs[2] = {0};
    cr_assert_eq(submit_probe_with(pool, &jobs[0], (filch_job_options){.never_wait = 1}), FILCH_OK);
    cr_assert_eq(submit_probe_with(pool, &jobs[1], (filch_job_options){.never_wait = 1}), FILCH_REJECTED);
    latch_open(&busy.exit);
    expect_ends(jobs, 1, FILCH_OK);
    cr_assert(finish(pool).rejected == 1 && is_untouched(&jobs[1]));
  }
}

Test(full, a_deadline_bounds_the_wait_for_room_and_nothing_else) {
  gate busy = GATE_CLOSED;
  filch_pool *const pool = create_busy_pool(&busy, 1, FILCH_FULL_BLOCK);
  probe jobs[2] = {0};
  cr_assert_eq(submit_probe_with(pool, &jobs[0], (filch_job_options){.deadline = INT64_MIN}), FILCH_OK);
  cr_assert_eq(submit_probe_with(pool, &jobs[1], (filch_job_options){.deadline = INT64_MIN}), FILCH_TIMED_OUT);
  const filch_deadline deadline = filch_deadline_after(10 * MILLISECOND);
  cr_assert_eq(submit_probe_with(pool, &jobs[1], (filch_job_options){.deadline = deadline}), FILCH_TIMED_OUT);
  cr_assert(filch_deadline_after(0) >= deadline && is_untouched(&jobs[1]));
  latch_open(&busy.exit);
  cr_assert_eq(submit_probe_with(pool, &jobs[1], (filch_job_options){.deadline = INT64_MAX - 1}), FILCH_OK);
  expect_ends(jobs, 2, FILCH_OK);
  const filch_pool_stats stats = finish(pool);
  cr_assert(stats.rejected == 2 && stats.blocked == 0);
}

Test(full, each_free_slot_releases_the_submitter_that_has_waited_longest) {
  enum { CAPACITY = 64, BLOCKED = 4 };
  gate busy = GATE_CLOSED;
  filch_pool *const pool = create_busy_pool(&busy, CAPACITY, FILCH_FULL_BLOCK);
  probe jobs[CAPACITY] = {0};
  fill(pool, jobs, CAPACITY);
  submitter line[BLOCKED] = {0};
  start_blocked_submitters(line, BLOCKED, pool);
  for (size_t i = 0; i < BLOCKED; i++) {
    cr_assert_eq(filch_future_cancel(jobs[i].future), FILCH_OK);
    cr_assert_eq(join_submitter(&line[i]), FILCH_OK);
    cr_assert_eq(stats_of(pool).blocked, BLOCKED - 1 - i);
  }
  latch_open(&busy.exit);
  expect_ends(jobs, BLOCKED, FILCH_CANCELLED);
  expect_ends(&jobs[BLOCKED], CAPACITY - BLOCKED, FILCH_OK);
  for (size_t i = 0; i < BLOCKED; i++) expect_ends(&line[i].job, 1, FILCH_OK);
  cr_assert_eq(finish(pool).peak_queued, CAPACITY);
}

Test(full, a_submitter_is_released_when_one_long_job_follows_another) {
  gate first = GATE_CLOSED;
  gate later = GATE_CLOSED;
  filch_pool *const pool = create_busy_pool(&first, 8, FILCH_FULL_BLOCK);
  for (int i = 0; i < 8; i++) cr_assert_eq(filch_pool_execute(pool, wait_at_gate, &later), FILCH_OK);
  submitter blocked = {0};
  start_blocked_submitters(&blocked, 1, pool);
  const pid_t thread = blocked.id;
  AWAIT(threads_rest(&thread, 1));
  latch_open(&first.exit);
  cr_assert_eq(join_submitter(&blocked), FILCH_OK);
  latch_open(&later.exit);
  expect_ends(&blocked.job, 1, FILCH_OK);
  finish(pool);
}
