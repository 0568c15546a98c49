/* Pools and fibers. */
#include <filch/fiber.h>
#include <stdlib.h>

#include "tests/races/clean/parts.h"

static filch_pool *pool;
static long *by_pool_worker;

static void work_and_yield(size_t index) {
  reuse_memory(index);
  use_locks(index);
  by_pool_worker[filch_worker_index()]++;
  if (index % 10 == 0) (void)filch_fiber_yield();
}

static int run_job(void *result) {
  for_each(30, work_and_yield);
  ++*(long *)result;
  return 0;
}

static void start_and_wait(size_t index) {
  long result = 0;
  filch_future *futures[2] = {NULL};
  long other = 0;
  CHECK(filch_fiber_start(pool, run_job, &other, &futures[0]) == FILCH_OK);
  CHECK((index % 2 == 0 ? filch_fiber_start : filch_pool_submit)(pool, run_job, &result, &futures[1]) == FILCH_OK);
  for (size_t i = 0; i < 2; i++) {
    CHECK(filch_future_wait(futures[i], NULL) == FILCH_OK);
    filch_future_release(futures[i]);
  }
  CHECK(result == 1 && other == 1);
}

void use_pool(void) {
  by_pool_worker = allocate(3, sizeof *by_pool_worker);
  CHECK(filch_pool_create(&(filch_pool_config){.workers = 3}, &pool) == FILCH_OK);
  for_each(40, start_and_wait);
  CHECK(filch_pool_destroy(pool) == FILCH_OK);
  CHECK(by_pool_worker[0] + by_pool_worker[1] + by_pool_worker[2] == 2400);
  free(by_pool_worker);
}
