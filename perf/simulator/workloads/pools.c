/* Jobs from one submitter, which then waits for the pool. */
#include "perf/simulator/workloads/workload.h"

static int job(void *ns) {
  sim_work((int64_t)ns);
  return 0;
}

static void run_jobs(size_t count) {
  for (size_t i = 0; i < count; i++) {
    require(filch_pool_execute(workload_pool, job, (void *)given.ns) == FILCH_OK, "submitting a job");
  }
  require(filch_pool_wait(workload_pool) == FILCH_OK, "waiting for the pool");
}

static double flood(void) {
  run_jobs(total_count());
  return ideal_time_of_tasks();
}

/* `count` jobs in all, too few to need every worker. The ideal is the time of one. */
static double burst(void) {
  run_jobs((size_t)given.count);
  return (double)given.ns;
}

const workload pool_workloads[] = {{"pool", BESIDE_A_POOL, flood, NULL}, {"burst", BESIDE_A_POOL, burst, NULL}, {0}};
