/* Very many spawns before the first sync. Peers cannot wait for one task, so for them the order is only that in which
 * the results are read. The size is the number of spawns. */
#include <string.h>

#include "adapter.h"
#include "perf/host/check.h"
#include "perf/host/kernel.h"
#include "perf/host/timing.h"

static uint64_t successor(uint32_t number);
TASK(uint64_t, successor, uint32_t);

static uint64_t successor(uint32_t number) { return (uint64_t)number + 1; }

static uint32_t count;
static uint32_t *sync_order;
static TASK_RECORD(successor) * records;

static void flood(void *context) {
  (void)context;
  TASK_SCOPE();
  for (uint32_t i = 0; i < count; i++) SPAWN(successor, &records[i], i);
  WAIT_FOR_SCOPE();
  for (uint32_t i = 0; i < count; i++) {
    const uint32_t index = sync_order[i];
    check_equal("a task's result", SYNC(successor, &records[index]), (uint64_t)index + 1);
  }
}

static void prepare_oldest_first(const kernel_job *job) {
  count = (uint32_t)job->size;
  records = (TASK_RECORD(successor) *)checked_calloc(count, sizeof *records);
  memset((void *)records, 0xff, count * sizeof *records); /* The page faults are the caller's, not the runtime's. */
  sync_order = (uint32_t *)checked_calloc(count, sizeof *sync_order);
  for (uint32_t i = 0; i < count; i++) sync_order[i] = i;
}

static void prepare_newest_first(const kernel_job *job) {
  prepare_oldest_first(job);
  for (uint32_t i = 0; i < count; i++) sync_order[i] = count - 1 - i;
}

static void prepare_shuffled(const kernel_job *job) {
  prepare_oldest_first(job);
  unsigned short seed[3] = {1, 2, 3}; /* Every contender gets the same order. */
  for (uint32_t i = 1; i < count; i++) {
    const uint32_t other = (uint32_t)nrand48(seed) % (i + 1); /* NOLINT(concurrency-mt-unsafe): one thread so far. */
    sync_order[i] = sync_order[other];
    sync_order[other] = i;
  }
}

static double ns_per_spawn(const kernel_job *job) {
  const uint64_t start = wall_ns();
  run_tasks(flood, NULL);
  return (double)(wall_ns() - start) / (double)job->size;
}

REGISTER_KERNELS {
  register_kernel("flood-newest-first", prepare_newest_first, ns_per_spawn, NULL);
  register_kernel("flood-oldest-first", prepare_oldest_first, ns_per_spawn, NULL);
  register_kernel("flood-shuffled", prepare_shuffled, ns_per_spawn, NULL);
}
