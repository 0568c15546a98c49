/* A pipeline whose stages do next to nothing. The size is the number of items. The source's time is charged to the
 * stages. */
#include "perf/host/check.h"
#include "perf/host/kernel.h"
#include "perf/host/pipeline_contender.h"
#include "perf/host/timing.h"

static struct { _Alignas(64) uint64_t count; } wanted, made, passed[MOST_STAGE_PAIRS];

int make_item(void *item, bool *is_end, void *context) {
  (void)context;
  *is_end = made.count == wanted.count;
  if (!*is_end) *(pipeline_item *)item = (pipeline_item){.number = made.count++};
  return 0;
}

int step_in_parallel(void *item, void *context) {
  (void)context;
  ((pipeline_item *)item)->steps++;
  return 0;
}

int step_in_order(void *item, void *context) {
  (void)context;
  pipeline_item *const self = item;
  check_equal("an item's number", self->number, passed[self->steps++ / 2].count++);
  return 0;
}

static double ns_per_stage(const kernel_job *job) {
  static pipeline_item items[PIPELINE_CAPACITY];
  const size_t pairs = *(const size_t *)job->variant;
  wanted.count = job->size;
  made.count = 0;
  for (size_t pair = 0; pair < pairs; pair++) passed[pair].count = 0;
  const uint64_t start = wall_ns();
  run_pipeline(items, pairs);
  const uint64_t elapsed = wall_ns() - start;
  check_equal("the count of finished items", passed[pairs - 1].count, job->size);
  return (double)elapsed / (double)(job->size * 2 * pairs);
}

REGISTER_KERNELS {
  static const size_t one_pair = 1;
  static const size_t most_pairs = MOST_STAGE_PAIRS;
  register_kernel("pipeline-short", NULL, ns_per_stage, &one_pair);
  register_kernel("pipeline-long", NULL, ns_per_stage, &most_pairs);
}
