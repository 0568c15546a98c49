#include <math.h>

#include "tests/pool/fixture.h"

Test(bad_input, each_fault_in_a_config_has_its_status) {
  const int no_such_cpu = -1;
  const struct {
    filch_pool_config config;
    filch_status status;
  } cases[] = {
      {{.workers = FILCH_MAX_WORKERS + 1}, FILCH_BAD_WORKER_COUNT},
      {{.max_workers = SIZE_MAX}, FILCH_BAD_WORKER_COUNT},
      {{.workers = 3, .max_workers = 2}, FILCH_BAD_MAX_WORKERS},
      {{.when_full = (filch_full_policy)5}, FILCH_BAD_POLICY},
      {{.when_full = (filch_full_policy)-1}, FILCH_BAD_POLICY},
      {{.idle_ns = -1}, FILCH_BAD_IDLE_TIME},
      {{.stack_size = 1}, FILCH_BAD_STACK_SIZE},
      {{.pinning = (filch_pinning)3}, FILCH_BAD_PINNING},
      {{.cpus = &no_such_cpu, .cpu_count = 1}, FILCH_BAD_CPU},
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    filch_pool *pool = (filch_pool *)&i;
    cr_assert_eq(filch_pool_create(&cases[i].config, &pool), cases[i].status, "case %zu", i);
    cr_assert_null(pool);
  }
  cr_assert_eq(count_worker_threads(), 0);
}

Test(bad_input, a_null_or_a_bad_option_changes_nothing) {
  filch_pool *pool = NULL;
  cr_assert_eq(filch_pool_create(NULL, &pool), FILCH_OK);
  probe job = {0};
  filch_future *future = (filch_future *)&job;
  filch_pool_stats stats;
  size_t count = 0;
  const filch_status statuses[] = {
      filch_pool_create(NULL, NULL),
      filch_pool_submit(pool, NULL, &job, &future),
      filch_pool_execute(pool, NULL, &job),
      filch_pool_execute(NULL, run_probe, &job),
      filch_pool_map(pool, NULL, &job, 1, sizeof job, NULL, NULL),
      filch_pool_map(pool, run_probe, NULL, 1, sizeof job, NULL, NULL),
      filch_pool_map(NULL, run_probe, &job, 1, sizeof job, NULL, NULL),
      filch_pool_wait(NULL),
      filch_pool_shutdown(NULL),
      filch_pool_shutdown_now(NULL),
      filch_pool_snapshot(NULL, &stats),
      filch_pool_snapshot(pool, NULL),
      filch_pool_stragglers(pool, NULL, 1, &count),
      filch_pool_stragglers(pool, NULL, 0, NULL),
      filch_pool_suggest_workers(1, 1, 1, 1, NULL),
      filch_future_wait(NULL, NULL),
      filch_future_poll(NULL, NULL),
      filch_future_cancel(NULL),
      filch_future_on_completion(NULL, NULL, NULL),
  };
  for (size_t i = 0; i < sizeof statuses / sizeof *statuses; i++)
    cr_assert_eq(statuses[i], FILCH_NULL_ARGUMENT, "%zu", i);
  cr_assert_eq(submit_probe_with(pool, &job, (filch_job_options){.priority = 2}), FILCH_BAD_PRIORITY);
  cr_assert_eq(submit_probe_with(pool, &job, (filch_job_options){.priority = -2}), FILCH_BAD_PRIORITY);
  cr_assert(filch_pool_destroy(NULL) == FILCH_OK && !filch_pool_should_stop(NULL));
  filch_future_release(NULL);
  stats = finish(pool);
  cr_assert(future == NULL && is_untouched(&job) && stats.submitted == 0 && stats.rejected == 0);
}

Test(bad_input, an_estimate_must_be_in_range) {
  const double cases[][3] = {{0, 1, 1},   {1.1, 1, 1},      {NAN, 1, 1}, {1, -1, 1},      {1, NAN, 1},
                             {1, 1, NAN}, {1, INFINITY, 1}, {1, 1, 0},   {1, 1, INFINITY}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    size_t workers = 7;
    cr_assert_eq(filch_pool_suggest_workers(8, cases[i][0], cases[i][1], cases[i][2], &workers), FILCH_BAD_ESTIMATE);
    cr_assert_eq(workers, 7);
  }
}

Test(bad_input, structs_may_be_older_or_newer_than_the_library) {
  struct {
    filch_pool_config known;
    uint64_t newer;
  } config = {{.workers = 3, .when_full = (filch_full_policy)9}, 1};
  filch_pool *pool = NULL;
  cr_assert_eq(filch_pool_create_sized(&config.known, sizeof config, &pool), FILCH_UNKNOWN_OPTION);
  cr_assert_eq(filch_pool_create_sized(&config.known, sizeof config.known.workers, &pool), FILCH_OK);

  struct {
    filch_job_options known;
    uint64_t newer;
  } options = {{0}, 1};
  probe job = {0};
  cr_assert_eq(filch_pool_submit_sized(pool, run_probe, &job, &options.known, sizeof options, NULL),
               FILCH_UNKNOWN_OPTION);
  options.newer = 0;
  cr_assert_eq(filch_pool_submit_sized(pool, run_probe, &job, &options.known, sizeof options, NULL), FILCH_OK);

  filch_pool_stats stats = {.active = 99};
  cr_assert_eq(filch_pool_snapshot_sized(pool, &stats, sizeof stats.threads), FILCH_OK);
  cr_assert(stats.threads == 3 && stats.active == 99);
  cr_assert_eq(finish(pool).completed, 1);
}

Test(bad_input, every_status_has_its_own_sentence) {
  for (int status = FILCH_OK; status <= FILCH_BAD_STAGE_KIND; status++) {
    cr_assert_str_neq(filch_status_string((filch_status)status), filch_status_string((filch_status)1000));
  }
}
