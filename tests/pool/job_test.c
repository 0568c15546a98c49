/* What a job runs on, what it is given, and what is recorded of it. */
#include <fenv.h>

#include "tests/pool/fixture.h"
#include "tests/support/cpus.h"
#include "tests/support/fib.h"

typedef struct roll_call {
  size_t workers;
  pthread_barrier_t all_are_here;
  atomic_int answers[200];
} roll_call;

static int answer(void *argument) {
  roll_call *const call = argument;
  REQUIRE(filch_worker_count() == call->workers && filch_worker_index() < call->workers);
  REQUIRE(filch_slot() == filch_worker_index() && fib_works());
  call->answers[filch_worker_index()]++;
  pthread_barrier_wait(&call->all_are_here);
  return 0;
}

Test(job, n_workers_run_n_blocking_jobs_at_once) {
  const size_t sizes[] = {1, 2, 3, 200};
  for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
    roll_call call = {.workers = sizes[i]};
    pthread_barrier_init(&call.all_are_here, NULL, (unsigned)call.workers);
    filch_pool *const pool = create_pool((filch_pool_config){.workers = call.workers, .stack_size = 1 << 20});
    for (size_t job = 0; job < 3 * call.workers; job++) cr_assert_eq(filch_pool_execute(pool, answer, &call), FILCH_OK);
    cr_assert_eq(finish(pool).threads, call.workers);
    for (size_t worker = 0; worker < call.workers; worker++) cr_assert_eq(call.answers[worker], 3);
  }
}

static int count_own_cpus(void *count) {
  *(size_t *)count = count_cpus_of(0);
  return 0;
}

Test(job, workers_far_above_the_core_count_are_not_pinned) {
  filch_pool *const pool = create_pool((filch_pool_config){.workers = count_cpus_of(0) + 7});
  size_t count = 0;
  cr_assert_eq(run_in(pool, count_own_cpus, &count), FILCH_OK);
  cr_assert_eq(count, count_cpus_of(0));
  finish(pool);
}

Test(job, on_one_cpu_a_pool_has_one_thread_and_starts_no_other_runtime) {
  keep_to_cpu(nth_own_cpu(0));
  const int cpu = nth_own_cpu(0);
  filch_pool *const pool = create_pool((filch_pool_config){.cpus = &cpu, .cpu_count = 1, .queue_capacity = 2});
  probe jobs[500] = {0};
  fill(pool, jobs, 500);
  expect_ends(jobs, 500, FILCH_OK);
  cr_assert(!pthread_equal(jobs[0].thread, pthread_self()));
  cr_assert_eq(count_worker_threads(), 1);
  cr_assert_eq(finish(pool).threads, 1);
}

Test(job, submitting_does_not_start_the_default_runtime) {
  setenv("FILCH_WORKERS", "4", 1); /* NOLINT(concurrency-mt-unsafe): there is one thread so far. */
  gate busy = GATE_CLOSED;
  filch_pool *const pool = create_busy_pool(&busy, 1, FILCH_FULL_CALLER_RUNS);
  probe jobs[2] = {0};
  fill(pool, jobs, 2);
  latch_open(&busy.exit);
  expect_ends(jobs, 2, FILCH_OK);
  cr_assert_eq(count_worker_threads(), 1);
  finish(pool);
}

Test(job, an_idle_pool_sleeps) {
  filch_pool *const pool = create_pool((filch_pool_config){.workers = 3});
  static probe jobs[5000];
  fill(pool, jobs, 5000);
  expect_ends(jobs, 5000, FILCH_OK);
  AWAIT(workers_rest());
  finish(pool);
}

typedef struct journal {
  char text[32];
  size_t length;
} journal;

static void write_mark(void *book, char mark) { ((journal *)book)->text[((journal *)book)->length++] = mark; }
static void note_before(void *job, void *book) { write_mark(book, ((probe *)job)->runs == 0 ? '(' : '?'); }
static void note_after(void *job, int error, void *book) {
  write_mark(book, (char)(((probe *)job)->runs == 1 ? '0' + error : '?'));
}
static void note_error(void *job, int error, void *book) {
  write_mark(book, ((probe *)job)->error == error ? '!' : '?');
}

Test(job, hooks_surround_each_job_and_only_errors_without_a_future_are_handled) {
  journal book = {0};
  filch_pool *const pool = create_pool((filch_pool_config){
      .workers = 1, .before_job = note_before, .after_job = note_after, .on_error = note_error, .hook_context = &book});
  probe jobs[] = {{.error = 7}, {.error = 0}, {.error = 5}};
  cr_assert_eq(filch_pool_execute(pool, run_probe, &jobs[0]), FILCH_OK);
  cr_assert_eq(filch_pool_execute(pool, run_probe, &jobs[1]), FILCH_OK);
  cr_assert_eq(run_in(pool, run_probe, &jobs[2]), FILCH_FAILED);
  const filch_pool_stats stats = finish(pool);
  cr_assert_str_eq(book.text, "(7!(0(5");
  cr_assert(stats.completed == 1 && stats.failed == 2 && stats.threads == 1);
}

typedef struct surroundings {
  filch_pool *pool;
  void *context;
  int rounding;
} surroundings;

static int observe_and_disturb(void *argument) {
  surroundings *const seen = argument;
  seen->context = filch_context_get();
  seen->rounding = fegetround();
  return fesetround(FE_TOWARDZERO);
}

static void submit_rounding_up(void *seen) {
  fesetround(FE_UPWARD);
  REQUIRE(filch_pool_execute(((surroundings *)seen)->pool, observe_and_disturb, seen) == FILCH_OK);
  REQUIRE(fegetround() == FE_UPWARD);
  fesetround(FE_TONEAREST);
}

Test(job, the_context_and_rounding_mode_go_into_the_job_and_no_further) {
  gate busy = GATE_CLOSED;
  filch_pool *const pool = create_busy_pool(&busy, 2, FILCH_FULL_CALLER_RUNS);
  surroundings seen[] = {{.pool = pool}, {.pool = pool}, {.pool = pool}};
  filch_context_run(&seen[0], submit_rounding_up, &seen[0]);
  cr_assert_eq(filch_pool_execute(pool, observe_and_disturb, &seen[1]), FILCH_OK);
  filch_context_run(&seen[2], submit_rounding_up, &seen[2]); /* The caller runs this one. */
  latch_open(&busy.exit);
  finish(pool);
  cr_assert(seen[0].context == &seen[0] && seen[0].rounding == FE_UPWARD);
  cr_assert(seen[1].context == NULL && seen[1].rounding == FE_TONEAREST);
  cr_assert(seen[2].context == &seen[2] && seen[2].rounding == FE_UPWARD);
}

static int nap_5_ms(void *unused) {
  (void)unused;
  nap_us(5000);
  return 0;
}

static uint64_t count_from_bucket(const uint64_t *histogram, size_t first) {
  uint64_t count = 0;
  for (size_t i = first; i < FILCH_POOL_BUCKETS; i++) count += histogram[i];
  return count;
}

Test(job, timing_is_recorded_only_on_request) {
  enum { BUCKET_OF_5_MS = 22, BUCKET_OF_5_MINUTES = 38 };
  for (uint64_t timing = 0; timing <= 1; timing++) {
    filch_pool *const pool = create_pool((filch_pool_config){.workers = 1, .timing = (int)timing});
    gate busy = GATE_CLOSED;
    occupy(pool, &busy, 1);
    for (int i = 0; i < 3; i++) cr_assert_eq(filch_pool_execute(pool, nap_5_ms, NULL), FILCH_OK);
    nap_5_ms(NULL);
    latch_open(&busy.exit);
    const filch_pool_stats stats = finish(pool);
    cr_assert_eq(count_from_bucket(stats.run_time, BUCKET_OF_5_MS), 4 * timing);
    cr_assert_eq(count_from_bucket(stats.queue_wait, 0), 4 * timing);
    cr_assert_geq(count_from_bucket(stats.queue_wait, BUCKET_OF_5_MS), 3 * timing);
    cr_assert_eq(count_from_bucket(stats.queue_wait, BUCKET_OF_5_MINUTES), 0);
  }
}

static size_t suggested(size_t cores, double utilisation, double wait, double compute) {
  size_t workers = 0;
  cr_assert_eq(filch_pool_suggest_workers(cores, utilisation, wait, compute, &workers), FILCH_OK);
  return workers;
}

Test(job, the_suggested_size_follows_the_formula_within_the_limits) {
  cr_assert_eq(suggested(8, 1, 40, 10), 40);
  cr_assert_eq(suggested(8, 0.5, 40, 10), 20);
  cr_assert_eq(suggested(10, 0.7, 0.2, 0.1), 21);
  cr_assert_eq(suggested(1, 0.01, 0, 1), 1);
  cr_assert_eq(suggested(SIZE_MAX, 1, 1e300, 1e-300), FILCH_MAX_WORKERS);
  cr_assert_eq(suggested(0, 1, 0, 1), finish(create_pool((filch_pool_config){0})).threads);
}
