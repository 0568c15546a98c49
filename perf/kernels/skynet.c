/* Skynet: each task spawns ten, and each leaf gives its own number. The size is the number of leaves, a power of ten.
 * The threshold is the most leaves that are summed serially. */
#include "adapter.h"
#include "perf/host/check.h"
#include "perf/host/kernel.h"
#include "perf/host/timing.h"
#include "perf/support/serial_leaves.h"

static uint64_t leaf_count;
static uint64_t threshold;

static uint64_t skynet(uint64_t first, uint64_t leaves);
TASK(uint64_t, skynet, uint64_t, uint64_t);

static uint64_t skynet(uint64_t first, uint64_t leaves) {
  if (leaves == 1) return first;
  if (leaves <= threshold) return serial_skynet(first, leaves);
  const uint64_t share = leaves / SKYNET_FAN_OUT;
  TASK_SCOPE();
  TASK_RECORD(skynet) records[SKYNET_FAN_OUT];
  for (uint64_t i = 0; i < SKYNET_FAN_OUT; i++) SPAWN(skynet, &records[i], first + i * share, share);
  WAIT_FOR_SCOPE();
  uint64_t total = 0;
  for (size_t i = SKYNET_FAN_OUT; i-- > 0;) total += SYNC(skynet, &records[i]);
  return total;
}

static void prepare(const kernel_job *job) {
  for (leaf_count = 1; leaf_count < job->size;) leaf_count *= SKYNET_FAN_OUT;
  if (leaf_count != job->size) errx(EXIT_FAILURE, "the number of leaves must be a power of %d", SKYNET_FAN_OUT);
}

static void check_sum(void *context) {
  (void)context;
  check_equal("the sum", skynet(0, leaf_count), leaf_count * (leaf_count - 1) / 2);
}

static void call(void *context) { run_tasks(check_sum, context); }

static double ns_per_leaf(const kernel_job *job) {
  threshold = job->threshold;
  return time_repeated(call, NULL) / (double)leaf_count;
}

REGISTER_KERNELS { register_kernel("skynet", prepare, ns_per_leaf, NULL); }
