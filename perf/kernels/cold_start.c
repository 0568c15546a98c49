/* The time from before any use of the runtime to the end of the first sync. Once warm, the same spawn takes
 * nanoseconds. What a library does as it loads is not seen. The size is the task's argument. */
#include "adapter.h"
#include "perf/host/check.h"
#include "perf/host/kernel.h"
#include "perf/host/timing.h"

static uint64_t successor(uint64_t number);
TASK(uint64_t, successor, uint64_t);

static uint64_t successor(uint64_t number) { return number + 1; }

static void spawn_once(void *context) {
  const uint64_t number = *(const uint64_t *)context;
  TASK_SCOPE();
  TASK_RECORD(successor) record;
  SPAWN(successor, &record, number);
  WAIT_FOR_SCOPE();
  check_equal("the task's result", SYNC(successor, &record), number + 1);
}

static double elapsed_us(const kernel_job *job) {
  uint64_t number = job->size;
  const uint64_t start = wall_ns();
  adapter_start(job->workers);
  run_tasks(spawn_once, &number);
  return to_us((double)(wall_ns() - start));
}

REGISTER_KERNELS { register_cold_kernel("cold-start", elapsed_us); }
