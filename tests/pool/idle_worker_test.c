/* A full queue turns no job away while a worker is free for it. */
#include "tests/pool/fixture.h"
#include "tests/support/stealing.h"

enum { WORKERS = 8, CAPACITY = 2 };

static const filch_full_policy policies[] = {FILCH_FULL_REJECT, FILCH_FULL_CALLER_RUNS, FILCH_FULL_DISCARD,
                                             FILCH_FULL_DISCARD_OLDEST, FILCH_FULL_BLOCK};

/* Under the blocking policy, a deadline that has passed stands in for the refusal. */
static void fill_exactly(filch_pool_config config) {
  filch_pool *const pool = create_pool(config);
  gate busy = GATE_CLOSED;
  const filch_job_options options = {.deadline = INT64_MIN};
  for (int i = 0; i < WORKERS + CAPACITY; i++) {
    cr_assert_eq(filch_pool_submit_with(pool, wait_at_gate, &busy, &options, NULL), FILCH_OK);
  }
  filch_pool_stats stats = stats_of(pool);
  cr_assert(stats.active == WORKERS && stats.queued == CAPACITY && stats.discarded == 0);
  probe extra = {0};
  (void)filch_pool_submit_with(pool, run_probe, &extra, &options, NULL);
  latch_open(&busy.exit);
  stats = finish(pool);
  cr_assert(stats.rejected + stats.caller_ran + stats.discarded == 1 && stats.peak_queued == CAPACITY);
}

Test(idle_worker, a_burst_fills_every_worker_and_then_exactly_the_queue) {
  const filch_pool_config shapes[] = {
      {.workers = WORKERS}, {.max_workers = WORKERS}, {.workers = WORKERS, .lazy_start = 1}};
  for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
    for (size_t k = 0; k < sizeof policies / sizeof *policies; k++) {
      filch_pool_config config = shapes[i];
      config.queue_capacity = CAPACITY;
      config.when_full = policies[k];
      fill_exactly(config);
    }
  }
}

static void *send_requests(void *pool) {
  for (int i = 0; i < 2000; i++) REQUIRE(run_in(pool, run_probe, &(probe){0}) == FILCH_OK);
  return NULL;
}

Test(idle_worker, a_worker_is_free_as_soon_as_its_future_is_ready) {
  filch_pool *const pool =
      create_pool((filch_pool_config){.workers = 4, .queue_capacity = 1, .when_full = FILCH_FULL_REJECT});
  pthread_t clients[5];
  for (size_t i = 0; i < 5; i++) cr_assert_eq(pthread_create(&clients[i], NULL, send_requests, pool), 0);
  for (size_t i = 0; i < 5; i++) pthread_join(clients[i], NULL);
  cr_assert_eq(finish(pool).rejected, 0);
}

static void stand_at_gate(void *busy) { (void)wait_at_gate(busy); }

static int occupy_both_workers(void *busy) {
  run_on_thief(stand_at_gate, busy);
  return 0;
}

Test(idle_worker, a_worker_in_a_stolen_task_is_not_free) {
  filch_pool *const pool =
      create_pool((filch_pool_config){.workers = 2, .queue_capacity = 1, .when_full = FILCH_FULL_REJECT});
  gate busy = GATE_CLOSED;
  cr_assert_eq(filch_pool_execute(pool, occupy_both_workers, &busy), FILCH_OK);
  AWAIT(busy.arrivals == 1);
  probe jobs[2] = {0};
  fill(pool, jobs, 1);
  cr_assert_eq(submit_probe(pool, &jobs[1]), FILCH_REJECTED);
  latch_open(&busy.exit);
  expect_ends(jobs, 1, FILCH_OK);
  finish(pool);
}
