/* Pools and jobs that the tests share. */
#ifndef FILCH_TESTS_POOL_FIXTURE_H
#define FILCH_TESTS_POOL_FIXTURE_H

#include <criterion/criterion.h>
#include <filch/filch.h>
#include <stdatomic.h>

#include "tests/support/child.h"
#include "tests/support/latch.h"
#include "tests/support/threads.h"

#define MILLISECOND INT64_C(1000000)

static inline filch_pool *create_pool(filch_pool_config config) {
  filch_pool *pool = NULL;
  cr_assert_eq(filch_pool_create(&config, &pool), FILCH_OK);
  return pool;
}

/* Every snapshot that a test takes must add up. */
static inline filch_pool_stats stats_of(filch_pool *pool) {
  filch_pool_stats stats;
  REQUIRE(filch_pool_snapshot(pool, &stats) == FILCH_OK);
  REQUIRE(stats.submitted ==
          stats.queued + stats.active + stats.completed + stats.failed + stats.discarded + stats.cancelled);
  return stats;
}

/* Waits, destroys the pool, and gives its last snapshot. */
static inline filch_pool_stats finish(filch_pool *pool) {
  cr_assert_eq(filch_pool_wait(pool), FILCH_OK);
  const filch_pool_stats stats = stats_of(pool);
  cr_assert(stats.queued == 0 && stats.active == 0);
  cr_assert_eq(filch_pool_destroy(pool), FILCH_OK);
  return stats;
}

static inline filch_status wait_and_release(filch_future *future) {
  const filch_status outcome = filch_future_wait(future, NULL);
  filch_future_release(future);
  return outcome;
}

/* Runs the job on a worker, and gives its outcome. */
static inline filch_status run_in(filch_pool *pool, filch_job job, void *argument) {
  filch_future *future = NULL;
  REQUIRE(filch_pool_submit(pool, job, argument, &future) == FILCH_OK);
  return wait_and_release(future);
}

/* Records what became of a job. */
typedef struct probe {
  int error; /* What it returns. */
  atomic_int runs, clean_ups;
  pthread_t thread;
  filch_future *future;
} probe;

static inline int run_probe(void *argument) {
  probe *const self = argument;
  self->thread = pthread_self();
  self->runs++;
  return self->error;
}

static inline void clean_probe(void *argument) { ((probe *)argument)->clean_ups++; }

static inline filch_status submit_probe_with(filch_pool *pool, probe *self, filch_job_options options) {
  options.clean_up = clean_probe;
  return filch_pool_submit_with(pool, run_probe, self, &options, &self->future);
}

static inline filch_status submit_probe(filch_pool *pool, probe *self) {
  return submit_probe_with(pool, self, (filch_job_options){0});
}

static inline void fill(filch_pool *pool, probe *probes, size_t count) {
  for (size_t i = 0; i < count; i++) cr_assert_eq(submit_probe(pool, &probes[i]), FILCH_OK);
}

/* Each ends with this outcome, and with exactly one of a run and a clean-up. */
static inline void expect_ends(probe *probes, size_t count, filch_status outcome) {
  const int runs = outcome == FILCH_OK || outcome == FILCH_FAILED;
  for (size_t i = 0; i < count; i++) {
    cr_assert_eq(wait_and_release(probes[i].future), outcome, "job %zu", i);
    cr_assert(probes[i].runs == runs && probes[i].clean_ups == 1 - runs, "job %zu", i);
  }
}

static inline bool is_untouched(const probe *self) {
  return self->runs == 0 && self->clean_ups == 0 && self->future == NULL;
}

/* Holds workers until it is opened. */
typedef struct gate {
  atomic_size_t arrivals;
  latch exit;
} gate;

#define GATE_CLOSED \
  { 0, LATCH_CLOSED }

static inline int wait_at_gate(void *argument) {
  gate *const self = argument;
  self->arrivals++;
  latch_wait(&self->exit);
  return 0;
}

/* Returns once so many more workers stand at the gate. */
static inline void occupy(filch_pool *pool, gate *self, size_t workers) {
  const size_t expected = self->arrivals + workers;
  for (size_t i = 0; i < workers; i++) REQUIRE(filch_pool_execute(pool, wait_at_gate, self) == FILCH_OK);
  AWAIT(self->arrivals == expected);
}

/* A pool whose only worker stands at the gate. */
static inline filch_pool *create_busy_pool(gate *self, size_t capacity, filch_full_policy when_full) {
  filch_pool *const pool =
      create_pool((filch_pool_config){.workers = 1, .queue_capacity = capacity, .when_full = when_full});
  occupy(pool, self, 1);
  return pool;
}

/* A thread that submits one probe. */
typedef struct submitter {
  filch_pool *pool;
  probe job;
  pthread_t thread;
  filch_status status;
  pid_t id;
} submitter;

static inline void *submitter_main(void *argument) {
  submitter *const self = argument;
  self->id = gettid();
  self->status = submit_probe(self->pool, &self->job);
  return NULL;
}

static inline void start_submitter(submitter *self, filch_pool *pool) {
  self->pool = pool;
  cr_assert_eq(pthread_create(&self->thread, NULL, submitter_main, self), 0);
}

static inline void start_blocked_submitters(submitter *each, size_t count, filch_pool *pool) {
  for (size_t i = 0; i < count; i++) {
    start_submitter(&each[i], pool);
    AWAIT(stats_of(pool).blocked == i + 1);
  }
}

static inline filch_status join_submitter(submitter *self) {
  pthread_join(self->thread, NULL);
  return self->status;
}

#endif
