/* The stack that a chain of tasks takes, when each spawns the next and waits for it. The size is the depth. */
#include "adapter.h"
#include "perf/host/check.h"
#include "perf/host/kernel.h"
#include "perf/support/stack_gauge.h"

static uint32_t chain(uint32_t depth);
TASK(uint32_t, chain, uint32_t);

static uint32_t chain(uint32_t depth) {
  stack_gauge_mark();
  if (depth == 0) return 0;
  TASK_SCOPE();
  TASK_RECORD(chain) next;
  SPAWN(chain, &next, depth - 1);
  WAIT_FOR_SCOPE();
  return SYNC(chain, &next) + 1;
}

static void check_chain(void *context) {
  const uint32_t depth = *(const uint32_t *)context;
  check_equal("the chain's length", chain(depth), depth);
}

static double bytes_per_level(const kernel_job *job) {
  uint32_t depth = (uint32_t)job->size;
  run_tasks(check_chain, &depth);
  return (double)stack_gauge_bytes() / depth;
}

REGISTER_KERNELS { register_kernel("chain", NULL, bytes_per_level, NULL); }
