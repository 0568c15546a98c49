/* Fork and signals. */
#include <signal.h>

#include "tests/pool/fixture.h"

static filch_pool *pool;

static void ignore_completion(filch_status outcome, int error, void *context) {
  (void)outcome, (void)error, (void)context;
}

static void check_inheritance(void *argument) {
  probe *const jobs = argument;
  filch_pool_stats stats;
  size_t count = 0;
  const filch_status statuses[] = {
      filch_pool_execute(pool, run_probe, jobs),
      filch_pool_map(pool, run_probe, jobs, 1, sizeof *jobs, NULL, NULL),
      filch_pool_wait(pool),
      filch_pool_shutdown(pool),
      filch_pool_shutdown_now(pool),
      filch_pool_snapshot(pool, &stats),
      filch_pool_stragglers(pool, NULL, 0, &count),
      filch_pool_destroy(pool),
      filch_future_wait(jobs[1].future, NULL),
      filch_future_poll(jobs[1].future, NULL),
      filch_future_cancel(jobs[1].future),
      filch_future_on_completion(jobs[1].future, ignore_completion, NULL),
  };
  for (size_t i = 0; i < sizeof statuses / sizeof *statuses; i++) REQUIRE(statuses[i] == FILCH_FORKED);
  REQUIRE(filch_future_wait(jobs[0].future, NULL) == FILCH_OK && jobs[1].runs == 0);

  filch_pool *own = NULL;
  REQUIRE(filch_pool_create(NULL, &own) == FILCH_OK && run_in(own, run_probe, jobs) == FILCH_OK);
  REQUIRE(filch_pool_destroy(own) == FILCH_OK);
}

static int fork_from_job(void *jobs) {
  REQUIRE(submit_probe(pool, (probe *)jobs + 1) == FILCH_OK);
  return !passes_in_child(check_inheritance, jobs);
}

Test(process, a_child_cannot_use_an_inherited_pool_but_can_make_its_own) {
  pool = create_pool((filch_pool_config){.workers = 1});
  for (int is_from_job = 0; is_from_job <= 1; is_from_job++) {
    probe jobs[2] = {0};
    fill(pool, jobs, 1);
    gate busy = GATE_CLOSED;
    if (is_from_job) {
      cr_assert_eq(run_in(pool, fork_from_job, jobs), FILCH_OK);
    } else {
      occupy(pool, &busy, 1);
      fill(pool, &jobs[1], 1);
      cr_assert(passes_in_child(check_inheritance, jobs));
      latch_open(&busy.exit);
    }
    expect_ends(jobs, 2, FILCH_OK);
  }
  finish(pool);
}

static atomic_int interruptions;
static atomic_bool is_quiet;

static void count_interruption(int number) {
  (void)number;
  interruptions++;
}

typedef struct pest {
  pthread_t victim;
  gate *busy;
} pest;

/* Interrupts the victim many times, and only then lets the worker go. */
static int pester(void *argument) {
  const pest *const self = argument;
  for (int i = 0; i < 50; i++) {
    const int before = interruptions;
    pthread_kill(self->victim, SIGUSR1);
    AWAIT(interruptions > before);
  }
  is_quiet = true;
  latch_open(&self->busy->exit);
  return 0;
}

Test(process, waits_survive_signals) {
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = count_interruption}, NULL);
  filch_pool *const pests = create_pool((filch_pool_config){.workers = 1});
  for (int kind = 0; kind < 4; kind++) {
    gate busy = GATE_CLOSED;
    pool = create_busy_pool(&busy, 1, FILCH_FULL_BLOCK);
    probe jobs[2] = {0};
    fill(pool, jobs, 1);
    is_quiet = false;
    pest self = {pthread_self(), &busy};
    cr_assert_eq(filch_pool_execute(pests, pester, &self), FILCH_OK);
    if (kind == 0) cr_assert_eq(filch_future_wait(jobs[0].future, NULL), FILCH_OK);
    if (kind == 1) cr_assert_eq(filch_future_wait_until(jobs[0].future, INT64_MAX - 1, NULL), FILCH_OK);
    if (kind == 2) cr_assert_eq(filch_pool_wait(pool), FILCH_OK);
    if (kind == 3) cr_assert_eq(filch_pool_execute(pool, run_probe, &jobs[1]), FILCH_OK);
    cr_assert(is_quiet);
    expect_ends(jobs, 1, FILCH_OK);
    finish(pool);
    cr_assert_eq(filch_pool_wait(pests), FILCH_OK);
  }
  finish(pests);
}
