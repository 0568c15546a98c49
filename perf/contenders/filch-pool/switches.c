/* Fibers that switch. The size is the number of whatever the unit counts. */
#include <filch/fiber.h>
#include <stdatomic.h>

#include "adapter.h"
#include "perf/host/check.h"
#include "perf/host/kernel.h"
#include "perf/host/timing.h"

enum { CROWD = 100 };

static uint64_t rounds;
static _Atomic uint64_t done;
static filch_channel *channels[2];

static void expect_ok(filch_status status) { check_equal("a status", status, FILCH_OK); }

static uint64_t begin(const kernel_job *job) {
  rounds = job->size;
  done = 0;
  return wall_ns();
}

static double end(uint64_t start, uint64_t count) {
  expect_ok(filch_pool_wait(pool));
  const uint64_t elapsed = wall_ns() - start;
  check_equal("the number of rounds", done, count);
  return (double)elapsed / (double)count;
}

static int yield_often(void *unused) {
  uint64_t count = 0;
  while (count < rounds && filch_fiber_yield() == FILCH_OK) count++;
  done += count;
  return unused != NULL;
}

static double ns_per_yield(const kernel_job *job) {
  const uint64_t start = begin(job);
  for (int i = 0; i < 2; i++) expect_ok(filch_fiber_start(pool, yield_often, NULL, NULL));
  return end(start, 2 * rounds);
}

static int ping(void *unused) {
  uint64_t item = 0;
  while (item < rounds) {
    expect_ok(filch_channel_put(channels[0], &item, FILCH_NO_DEADLINE));
    expect_ok(filch_channel_get(channels[1], &item, FILCH_NO_DEADLINE));
  }
  done = item;
  return unused != NULL;
}

static int pong(void *unused) {
  for (uint64_t item = 0; item < rounds;) {
    expect_ok(filch_channel_get(channels[0], &item, FILCH_NO_DEADLINE));
    item++;
    expect_ok(filch_channel_put(channels[1], &item, FILCH_NO_DEADLINE));
  }
  return unused != NULL;
}

static double ns_per_round_trip(const kernel_job *job) {
  for (int i = 0; i < 2; i++) expect_ok(filch_channel_create(1, sizeof(uint64_t), &channels[i]));
  const uint64_t start = begin(job);
  expect_ok(filch_fiber_start(pool, ping, NULL, NULL));
  expect_ok(filch_fiber_start(pool, pong, NULL, NULL));
  const double ns = end(start, rounds);
  for (int i = 0; i < 2; i++) expect_ok(filch_channel_destroy(channels[i]));
  return ns;
}

static int count_one(void *unused) {
  done++;
  return unused != NULL;
}

static int yield_until_done(void *unused) {
  while (done < rounds) expect_ok(filch_fiber_yield());
  return unused != NULL;
}

static double ns_per_job_beside_fibers(const kernel_job *job) {
  const uint64_t start = begin(job);
  for (int i = 0; i < CROWD; i++) expect_ok(filch_fiber_start(pool, yield_until_done, NULL, NULL));
  for (uint64_t i = 0; i < rounds; i++) expect_ok(filch_pool_execute(pool, count_one, NULL));
  return end(start, rounds);
}

static int await_jobs(void *unused) {
  for (uint64_t i = 0; i < rounds; i++) {
    filch_future *future = NULL;
    expect_ok(filch_pool_submit(pool, count_one, NULL, &future));
    expect_ok(filch_future_wait(future, NULL));
    filch_future_release(future);
  }
  return unused != NULL;
}

static double ns_per_awaited_job(const kernel_job *job) {
  const uint64_t start = begin(job);
  expect_ok(filch_fiber_start(pool, await_jobs, NULL, NULL));
  return end(start, rounds);
}

REGISTER_KERNELS {
  register_kernel("fibers-yield", NULL, ns_per_yield, NULL);
  register_kernel("fibers-ping-pong", NULL, ns_per_round_trip, NULL);
  register_kernel("fibers-beside-jobs", NULL, ns_per_job_beside_fibers, NULL);
  register_kernel("fibers-await-jobs", NULL, ns_per_awaited_job, NULL);
}
