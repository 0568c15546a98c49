/* Tasks that do next to nothing, in one group. The size is the number of tasks. */
#include <string.h>
#include <sys/resource.h>

#include "adapter.h"
#include "perf/host/check.h"
#include "perf/host/kernel.h"
#include "perf/host/timing.h"

static task_group *group;
static uint64_t count;
static uint8_t *visits; /* Null when memory is measured, since it would outweigh the group. */
static uint64_t last_visits;

__attribute__((noinline)) static int visit(void *args) {
  visits[*(const uint64_t *)args]++;
  return 0;
}

/* Each task is given a range, whose first index is its own. So the tasks of one subtree share cache lines. */
__attribute__((noinline)) static int visit_subtree(void *args) {
  const uint64_t first = *(const uint64_t *)args >> 32;
  const uint64_t below = (*(const uint64_t *)args & UINT32_MAX) - 1;
  visits[first]++;
  if (below > 0) GROUP_SPAWN(group, visit_subtree, (first + 1) << 32 | (below - below / 2));
  if (below > 1) GROUP_SPAWN(group, visit_subtree, (first + 1 + below - below / 2) << 32 | below / 2);
  return 0;
}

__attribute__((noinline)) static int note_if_last(void *args) {
  if (*(const uint64_t *)args == count - 1) last_visits++;
  return 0;
}

static void spawn_flat(void) {
  for (uint64_t i = 0; i < count; i++) GROUP_SPAWN(group, visit, i);
}

static void spawn_tree(void) { GROUP_SPAWN(group, visit_subtree, count); }

static void spawn_flat_without_visits(void) {
  for (uint64_t i = 0; i < count; i++) GROUP_SPAWN(group, note_if_last, i);
}

typedef struct producer {
  void (*spawn)(void);
} producer;

static void run_group(void *context) {
  task_group own;
  group = &own;
  group_begin(group);
  ((const producer *)context)->spawn();
  group_wait(group);
  group = NULL;
}

static void prepare(const kernel_job *job) {
  count = job->size;
  visits = (uint8_t *)checked_calloc(count, sizeof *visits);
}

static double ns_per_task(const kernel_job *job) {
  memset(visits, 0, count);
  const uint64_t start = wall_ns();
  run_tasks(run_group, (void *)job->variant);
  const uint64_t elapsed = wall_ns() - start;
  for (uint64_t i = 0; i < count; i++) check_equal("a count of visits", visits[i], 1);
  return (double)elapsed / (double)count;
}

static double peak_megabytes(const kernel_job *job) {
  count = job->size;
  last_visits = 0;
  run_tasks(run_group, (void *)job->variant);
  check_equal("the last task's count of visits", last_visits, 1);
  struct rusage usage;
  if (getrusage(RUSAGE_SELF, &usage) != 0) err(EXIT_FAILURE, "cannot read the peak memory");
  return (double)usage.ru_maxrss * 1024 / 1e6;
}

REGISTER_KERNELS {
  static const producer flat = {spawn_flat};
  static const producer tree = {spawn_tree};
  static const producer unchecked = {spawn_flat_without_visits};
  register_kernel("group-flat", prepare, ns_per_task, &flat);
  register_kernel("group-tree", prepare, ns_per_task, &tree);
  register_kernel("group-memory", NULL, peak_megabytes, &unchecked);
}
