/* Fibers that sleep. The size is their number. */
#include <filch/fiber.h>

#include "adapter.h"
#include "perf/host/check.h"
#include "perf/host/kernel.h"
#include "perf/host/timing.h"
#include "perf/support/process_status.h"

enum { SHORT_SLEEP_MS = 100, IDLE_MS = 500, POLL_MS = 5 };

static _Atomic uint64_t begun, slept;

static int sleep_once(void *nanoseconds) {
  begun++;
  slept += filch_fiber_sleep(*(const int64_t *)nanoseconds) == FILCH_OK;
  return 0;
}

static void start_all(const kernel_job *job, const int64_t *nanoseconds) {
  begun = slept = 0;
  for (uint64_t i = 0; i < job->size; i++) {
    check_equal("a status", filch_fiber_start(pool, sleep_once, (void *)nanoseconds, NULL), FILCH_OK);
  }
}

static double elapsed_ms(const kernel_job *job) {
  static const int64_t length_ns = SHORT_SLEEP_MS * NS_PER_MS;
  const uint64_t start = wall_ns();
  start_all(job, &length_ns);
  check_equal("a status", filch_pool_wait(pool), FILCH_OK);
  const uint64_t elapsed = wall_ns() - start;
  check_equal("the number of sleeps", slept, job->size);
  return to_ms((double)elapsed);
}

static void put_all_to_sleep(const kernel_job *job) {
  static const int64_t hour_ns = 3600 * NS_PER_S;
  start_all(job, &hour_ns);
  do {
    sleep_for(POLL_MS * NS_PER_MS);
  } while (begun < job->size);
}

static uint64_t resident_kib(void) { return process_status("VmRSS") + process_status("VmPTE"); }

static double kb_each(const kernel_job *job) {
  const uint64_t before = resident_kib();
  put_all_to_sleep(job);
  return (double)(resident_kib() - before) * 1.024 / (double)job->size;
}

static double idle_cpu_ms(const kernel_job *job) {
  put_all_to_sleep(job);
  const uint64_t start = process_cpu_ns();
  sleep_for(IDLE_MS * NS_PER_MS);
  return to_ms((double)(process_cpu_ns() - start));
}

REGISTER_KERNELS {
  register_kernel("sleepers", NULL, elapsed_ms, NULL);
  register_kernel("fibers-memory", NULL, kb_each, NULL);
  register_kernel("fibers-idle", NULL, idle_cpu_ms, NULL);
}
