/* How many workers? Jobs that wait gain from every one. Jobs that compute gain only up to the number of cores. */
#include <stdio.h>

#include "examples/support/pools.h"

enum { JOBS = 32 };

static int waiting_job(void *ms) {
  wait_ms(*(uint64_t *)ms);
  return 0;
}

static uint64_t thread_cpu_us(void) {
  struct timespec used;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  return (uint64_t)used.tv_sec * 1000000 + (uint64_t)used.tv_nsec / 1000;
}

static int computing_job(void *ms) {
  const uint64_t end_us = thread_cpu_us() + *(uint64_t *)ms * 1000;
  while (thread_cpu_us() < end_us) continue;
  return 0;
}

static double seconds_for_jobs(size_t workers, filch_job job, uint64_t *ms) {
  filch_pool *pool = NULL;
  check(filch_pool_create(&(filch_pool_config){.workers = workers}, &pool));
  const filch_deadline start = filch_deadline_after(0);
  for (int i = 0; i < JOBS; i++) check(filch_pool_execute(pool, job, ms));
  check(filch_pool_destroy(pool));
  return seconds_since(start);
}

int main(int argc, char **argv) {
  number_argument cost = {"MILLISECONDS", 1, 1000, 20};
  parse_numbers(argc, argv, &cost, 1);
  printf("workers   %d waiting jobs   %d computing jobs\n", JOBS, JOBS);
  for (size_t workers = 1; workers <= 16; workers *= 4) {
    const double waiting = seconds_for_jobs(workers, waiting_job, &cost.value);
    printf("%7zu %15.2f s %17.2f s\n", workers, waiting, seconds_for_jobs(workers, computing_job, &cost.value));
  }

  size_t here = 0;
  size_t on_eight = 0;
  check(filch_pool_suggest_workers(0, 1, 40, 10, &here));
  check(filch_pool_suggest_workers(8, 1, 40, 10, &on_eight));
  printf("for jobs that compute for 10 ms and wait for 40: %zu workers here, and %zu on 8 cores\n", here, on_eight);
  finish_output();
}
