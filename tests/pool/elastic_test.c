#include "tests/pool/fixture.h"

static void await_threads(filch_pool *pool, size_t count) {
  AWAIT(stats_of(pool).threads == count && count_worker_threads() == count);
}

Test(elastic, it_grows_to_its_maximum_and_shrinks_to_its_core_again_and_again) {
  filch_pool *const pool = create_pool((filch_pool_config){.workers = 2, .max_workers = 6, .idle_ns = MILLISECOND});
  cr_assert_eq(stats_of(pool).threads, 2);
  for (int round = 0; round < 5; round++) {
    gate busy = GATE_CLOSED;
    occupy(pool, &busy, 6);
    probe extra = {0};
    fill(pool, &extra, 1);
    await_threads(pool, 6);
    cr_assert_eq(extra.runs, 0);
    latch_open(&busy.exit);
    expect_ends(&extra, 1, FILCH_OK);
    cr_assert_eq(filch_pool_wait(pool), FILCH_OK);
    AWAIT(stats_of(pool).threads == 2 && workers_rest());
    await_threads(pool, 2);
  }
  finish(pool);
}

Test(elastic, a_thread_starts_only_for_a_job_that_finds_none_idle) {
  const filch_pool_config shapes[] = {{.workers = 4, .lazy_start = 1, .idle_ns = 1},
                                      {.max_workers = 4, .idle_ns = INT64_MAX}};
  for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
    filch_pool *const pool = create_pool(shapes[i]);
    gate busy = GATE_CLOSED;
    for (size_t jobs = 1; jobs <= 3; jobs++) {
      AWAIT(workers_rest());
      occupy(pool, &busy, 1);
      AWAIT(workers_rest());
      await_threads(pool, jobs);
    }
    latch_open(&busy.exit);
    cr_assert_eq(filch_pool_wait(pool), FILCH_OK);
    AWAIT(workers_rest());
    cr_assert_eq(finish(pool).threads, 3); /* Neither shape retires any. */
  }
}

Test(elastic, no_job_is_stranded_by_a_thread_that_retires_as_it_arrives) {
  filch_pool *const pool = create_pool((filch_pool_config){.max_workers = 3, .idle_ns = 1, .stack_size = 1 << 20});
  gate busy = GATE_CLOSED;
  occupy(pool, &busy, 1);
  for (long i = 0; i < 300; i++) {
    cr_assert_eq(run_in(pool, run_probe, &(probe){0}), FILCH_OK);
    nap_us(i % 100);
  }
  latch_open(&busy.exit);
  finish(pool);
  AWAIT(count_worker_threads() == 0);
}
