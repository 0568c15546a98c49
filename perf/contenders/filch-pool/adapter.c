#include "adapter.h"

#include <err.h>
#include <filch/filch.h>
#include <stdlib.h>

filch_pool *pool;

static void check(filch_status status) {
  if (status != FILCH_OK) errx(EXIT_FAILURE, "%s", filch_status_string(status));
}

static int run(void *job) {
  ((pool_job *)job)->run(job);
  return 0;
}

void adapter_start(uint32_t workers) { check(filch_pool_create(&(filch_pool_config){.workers = workers}, &pool)); }

uint32_t adapter_worker_count(void) {
  filch_pool_stats stats;
  check(filch_pool_snapshot(pool, &stats));
  return (uint32_t)stats.threads;
}

void pool_set_capacity(size_t capacity) {
  static size_t present;
  if (capacity == present) return;
  present = capacity;
  const filch_pool_config config = {.workers = adapter_worker_count(), .queue_capacity = capacity};
  check(filch_pool_destroy(pool));
  check(filch_pool_create(&config, &pool));
}

void pool_submit(pool_job *job) { check(filch_pool_execute(pool, run, job)); }
