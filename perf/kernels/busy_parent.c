/* A parent spawns eight tasks, and then computes for as long as all of them take, without calling the runtime. Two
 * workers halve the time only if one can take tasks from a busy owner. The size is the parent's time in ms. */
#include "adapter.h"
#include "perf/host/check.h"
#include "perf/host/kernel.h"
#include "perf/host/timing.h"

enum { CHILDREN = 8, FALL_ASLEEP_MS = 250 }; /* libomp spins the longest: 200 ms. */

static uint64_t child(uint32_t index, uint64_t ns);
TASK(uint64_t, child, uint32_t, uint64_t);

static uint64_t child(uint32_t index, uint64_t ns) {
  compute_for(ns);
  return index + 1;
}

static void parent(void *context) {
  const uint64_t ns = *(const uint64_t *)context;
  TASK_SCOPE();
  TASK_RECORD(child) records[CHILDREN];
  for (uint32_t i = 0; i < CHILDREN; i++) SPAWN(child, &records[i], i, ns / CHILDREN);
  compute_for(ns);
  WAIT_FOR_SCOPE();
  for (uint32_t i = CHILDREN; i-- > 0;) check_equal("a child's result", SYNC(child, &records[i]), i + 1);
}

static double elapsed_ms(const kernel_job *job) {
  uint64_t ns = job->size * NS_PER_MS;
  sleep_for(FALL_ASLEEP_MS * NS_PER_MS);
  const uint64_t start = wall_ns();
  run_tasks(parent, &ns);
  return to_ms((double)(wall_ns() - start));
}

REGISTER_KERNELS { register_kernel("busy-parent", NULL, elapsed_ms, NULL); }
