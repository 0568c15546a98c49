/* Six jobs meet one busy worker and a queue of two. The policy decides what becomes of the three that do not fit. */
#include <inttypes.h>
#include <semaphore.h>
#include <stdio.h>

#include "examples/support/pools.h"

enum { JOBS = 6 };
static sem_t has_started, may_end;

static int keep_worker_busy(void *unused) {
  (void)unused;
  return sem_post(&has_started) || sem_wait(&may_end);
}

static int small_job(void *unused) {
  (void)unused;
  wait_ms(1);
  return 0;
}

static void try_policy(const char *name, filch_full_policy policy) {
  filch_pool *pool = NULL;
  check(filch_pool_create(&(filch_pool_config){.workers = 1, .queue_capacity = 2, .when_full = policy}, &pool));
  check(filch_pool_execute(pool, keep_worker_busy, NULL));
  sem_wait(&has_started);
  for (int job = 2; job <= JOBS; job++) {
    const filch_status status = filch_pool_execute(pool, small_job, NULL);
    if (status != FILCH_REJECTED) check(status);
  }
  sem_post(&may_end);
  const filch_pool_stats stats = finish_pool(pool);
  printf("%-15s %" PRIu64 " completed, %" PRIu64 " rejected, %" PRIu64 " discarded, %" PRIu64 " run by the caller\n",
         name, stats.completed, stats.rejected, stats.discarded, stats.caller_ran);
}

int main(int argc, char **argv) {
  parse_numbers(argc, argv, NULL, 0);
  sem_init(&has_started, 0, 0);
  sem_init(&may_end, 0, 0);
  try_policy("reject:", FILCH_FULL_REJECT);
  try_policy("caller-runs:", FILCH_FULL_CALLER_RUNS);
  try_policy("discard-oldest:", FILCH_FULL_DISCARD_OLDEST);
  finish_output();
}
