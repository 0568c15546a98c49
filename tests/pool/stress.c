/* pool_stress [FIRST_SEED [ROUNDS]]: threads submit, cancel, wait and shut down at random, with pauses at the race
 * points. Every job must end once, and the pool's counts must match the jobs' own. */
#include <filch/filch.h>
#include <inttypes.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "deque/race_point.h"
#include "tests/support/child.h"
#include "tests/support/fib.h"
#include "tests/support/threads.h"

enum { CLIENTS = 3, STEPS = 150, MOST_JOBS = 4096, HELD = 4, BATCH = 6 };

/* The plain fields are read at the end without a lock, so a missing edge shows as a race. */
typedef struct job_record {
  uint64_t seed;
  bool is_accepted, has_listener;
  int runs, clean_ups, completions, error;
} job_record;

static filch_pool *pool;
static job_record jobs[MOST_JOBS];
static atomic_uint job_count, rejections;
static atomic_uint_fast64_t next_pause_seed;

static uint32_t draw(uint64_t *state, uint32_t bound) {
  *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
  return (uint32_t)((*state ^ (*state >> 29)) >> 24) % bound;
}

void filch_race_point(const char *name) {
  static _Thread_local uint64_t state;
  (void)name;
  if (state == 0) state = atomic_fetch_add_explicit(&next_pause_seed, 1, memory_order_relaxed) + 1;
  const uint32_t choice = draw(&state, 128);
  if (choice == 0) nap_us(30);
  if (choice == 1) sched_yield();
}

/* Relaxed, so that the test adds no edges of its own. */
static job_record *new_jobs(uint64_t *state, uint32_t count) {
  const uint32_t first = atomic_fetch_add_explicit(&job_count, count, memory_order_relaxed);
  if (first + count > MOST_JOBS) return NULL;
  for (uint32_t i = 0; i < count; i++) jobs[first + i].seed = draw(state, UINT32_MAX);
  return &jobs[first];
}

static void clean_up(void *job) { ((job_record *)job)->clean_ups++; }

static void check_outcome(const job_record *job, filch_status outcome, int error) {
  const bool has_run = outcome == FILCH_OK || outcome == FILCH_FAILED;
  REQUIRE(has_run || outcome == FILCH_DISCARDED || outcome == FILCH_CANCELLED);
  REQUIRE(job->runs == has_run && job->clean_ups == !has_run && job->error == error);
}

static void note_completion(filch_status outcome, int error, void *job) {
  check_outcome(job, outcome, error);
  ((job_record *)job)->completions++;
}

static int run_job(void *argument);

typedef struct handle {
  job_record *job;
  filch_future *future;
} handle;

static handle submit(uint64_t *state, bool wants_future) {
  handle made = {.job = new_jobs(state, 1)};
  if (made.job == NULL) return made;
  const filch_job_options options = {.priority = (filch_priority)((int)draw(state, 3) - 1),
                                     .never_wait = draw(state, 8) == 0,
                                     .deadline = draw(state, 8) == 0 ? filch_deadline_after(draw(state, 100000)) : 0,
                                     .clean_up = clean_up};
  const filch_status status =
      filch_pool_submit_with(pool, run_job, made.job, &options, wants_future ? &made.future : NULL);
  made.job->is_accepted = status == FILCH_OK;
  if (status == FILCH_REJECTED || status == FILCH_TIMED_OUT) {
    atomic_fetch_add_explicit(&rejections, 1, memory_order_relaxed);
  } else {
    REQUIRE(status == FILCH_OK || status == FILCH_SHUT_DOWN);
  }
  return made;
}

static void dispose(uint64_t *state, handle held) {
  if (held.future == NULL) return;
  if (draw(state, 3) == 0) {
    held.job->has_listener = true;
    REQUIRE(filch_future_on_completion(held.future, note_completion, held.job) == FILCH_OK);
  }
  if (draw(state, 3) == 0 && filch_future_cancel(held.future) == FILCH_OK) {
    REQUIRE(filch_future_poll(held.future, NULL) == FILCH_CANCELLED);
  }
  int error = 0;
  const filch_status outcome =
      draw(state, 2) == 0 ? filch_future_wait(held.future, &error)
                          : filch_future_wait_until(held.future, filch_deadline_after(draw(state, 2000)), &error);
  if (outcome != FILCH_TIMED_OUT) check_outcome(held.job, outcome, error);
  filch_future_release(held.future);
}

static int run_job(void *argument) {
  job_record *const job = argument;
  uint64_t state = job->seed;
  job->runs++;
  const uint32_t kind = draw(&state, 16);
  if (kind == 0) REQUIRE(fib(10) == 55);
  if (kind == 1) nap_us(20);
  if (kind == 2 || kind == 3) dispose(&state, submit(&state, true));
  for (int i = 0; kind == 4 && i < 3; i++) (void)submit(&state, false);
  job->error = kind == 5 ? 5 : 0;
  return job->error;
}

static int receive(size_t index, filch_status outcome, int error, void *batch) {
  job_record *const job = (job_record *)batch + index;
  job->is_accepted = true;
  job->clean_ups = outcome == FILCH_DISCARDED || outcome == FILCH_CANCELLED; /* A batch has no clean-up but this. */
  check_outcome(job, outcome, error);
  return job->seed % 16 == 0;
}

static filch_pool_stats checked_snapshot(void) {
  filch_pool_stats stats;
  REQUIRE(filch_pool_snapshot(pool, &stats) == FILCH_OK);
  REQUIRE(stats.submitted ==
          stats.queued + stats.active + stats.completed + stats.failed + stats.discarded + stats.cancelled);
  REQUIRE(stats.threads >= 1 && stats.queued <= stats.peak_queued);
  return stats;
}

static void use_whole_pool(uint64_t *state) {
  const uint32_t choice = draw(state, 100);
  if (choice == 0) REQUIRE(filch_pool_shutdown(pool) == FILCH_OK);
  if (choice == 1) REQUIRE(filch_pool_shutdown_now(pool) == FILCH_OK);
  if (choice % 4 == 0) REQUIRE(filch_pool_wait(pool) == FILCH_OK);
  if (choice % 4 == 1) nap_us(300); /* Workers park, and retire. */
  if (choice % 4 == 2) {
    filch_straggler some[4];
    size_t count = 0;
    REQUIRE(filch_pool_stragglers(pool, some, 4, &count) == FILCH_OK && (count == 0 || some[0].job == run_job));
    (void)checked_snapshot();
  }
  job_record *const batch = choice % 4 == 3 ? new_jobs(state, BATCH) : NULL;
  if (batch != NULL) (void)filch_pool_map(pool, run_job, batch, BATCH, sizeof *batch, receive, batch);
}

static void *client_main(void *state) {
  handle held[HELD] = {0};
  for (int step = 0; step < STEPS; step++) {
    const uint32_t choice = draw(state, 10);
    if (choice < HELD) {
      dispose(state, held[choice]);
      held[choice] = submit(state, true);
    } else if (choice < 9) {
      (void)submit(state, false);
    } else {
      use_whole_pool(state);
    }
  }
  for (int i = 0; i < HELD; i++) dispose(state, held[i]);
  return NULL;
}

static void audit(const filch_pool_stats *stats) {
  uint64_t accepted = 0;
  uint64_t runs = 0;
  uint64_t failures = 0;
  for (const job_record *job = jobs; job < jobs + MOST_JOBS; job++) {
    REQUIRE(job->runs + job->clean_ups == job->is_accepted && job->completions == job->has_listener);
    accepted += job->is_accepted;
    runs += (uint64_t)job->runs;
    failures += job->error != 0;
  }
  REQUIRE(stats->submitted == accepted && stats->failed == failures && stats->completed == runs - failures);
  REQUIRE(stats->rejected == rejections && stats->queued + stats->active + stats->blocked == 0);
}

static void run_round(uint64_t state) {
  static const size_t capacities[] = {1, 2, 5, 40, FILCH_UNBOUNDED};
  filch_pool_config config = {.pinning = FILCH_PIN_OFF, .stack_size = 1 << 20};
  config.workers = 1 + draw(&state, 3);
  config.max_workers = config.workers + (size_t)draw(&state, 2) * 3;
  config.idle_ns = 1 + draw(&state, 100000);
  config.lazy_start = (int)draw(&state, 2);
  config.timing = (int)draw(&state, 2);
  config.queue_capacity = capacities[draw(&state, 5)];
  config.when_full = (filch_full_policy)(draw(&state, 7) % 5);
  memset(jobs, 0, sizeof jobs);
  job_count = rejections = 0;
  REQUIRE(filch_pool_create(&config, &pool) == FILCH_OK);

  pthread_t clients[CLIENTS];
  uint64_t states[CLIENTS];
  for (int i = 0; i < CLIENTS; i++) {
    states[i] = draw(&state, UINT32_MAX);
    REQUIRE(pthread_create(&clients[i], NULL, client_main, &states[i]) == 0);
  }
  for (int i = 0; i < CLIENTS; i++) pthread_join(clients[i], NULL);
  REQUIRE(filch_pool_wait(pool) == FILCH_OK);
  const filch_pool_stats stats = checked_snapshot();
  audit(&stats);
  REQUIRE(stats.threads <= config.max_workers && (stats.overflowed > 0 || stats.peak_queued <= config.queue_capacity));
  REQUIRE(filch_pool_destroy(pool) == FILCH_OK);
}

int main(int argc, char **argv) {
  const uint64_t first = argc > 1 ? strtoull(argv[1], NULL, 10) : 1;
  const uint64_t rounds = argc > 2 ? strtoull(argv[2], NULL, 10) : 150;
  for (uint64_t seed = first; seed < first + rounds; seed++) {
    dprintf(STDOUT_FILENO, "seed %" PRIu64 "\n", seed);
    run_round(seed);
  }
}
