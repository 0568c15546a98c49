/* A balanced binary tree of tasks, whose leaves all take the same time. The size is a leaf's steps of busy work. */
#include "adapter.h"
#include "perf/host/check.h"
#include "perf/host/fork_join.h"
#include "perf/host/kernel.h"
#include "perf/host/timing.h"
#include "perf/support/busy_work.h"

/* Enough leaves to share out, and to dwarf the cost of starting; beyond that, few enough to end soon. */
enum { FEWEST_LEAVES = 64, MOST_LEAVES = 1 << 17, AMPLE_STEPS = 1 << 25 };

static uint64_t steps;

static uint64_t work(uint64_t leaves);
TASK(uint64_t, work, uint64_t);

static uint64_t work(uint64_t leaves) {
  if (leaves == 1) return busy_work(steps);
  FORK_JOIN(uint64_t, work, left, (leaves / 2), right, (leaves / 2));
  return left + right;
}

static void check_work(void *context) {
  const uint64_t leaves = *(const uint64_t *)context;
  check_equal("the number of steps", work(leaves), leaves * steps);
}

static void call(void *context) { run_tasks(check_work, context); }

static double ns_per_leaf(const kernel_job *job) {
  steps = job->size;
  uint64_t leaves = FEWEST_LEAVES;
  while (leaves < MOST_LEAVES && leaves * steps < AMPLE_STEPS) leaves *= 2;
  return time_repeated(call, &leaves) / (double)leaves;
}

REGISTER_KERNELS { register_kernel("task-size", NULL, ns_per_leaf, NULL); }
