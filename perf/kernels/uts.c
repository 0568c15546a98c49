/* Unbalanced Tree Search, with a task for every node. The size is the depth at which the search stops. The
 * threshold is the depth from which it is serial. */
#include <alloca.h>

#include "adapter.h"
#include "perf/host/check.h"
#include "perf/host/kernel.h"
#include "perf/host/timing.h"
#include "perf/support/serial_leaves.h"

static uts_node root;
static uint32_t depth_limit;
static uint32_t first_serial_depth;
static uint64_t expected;

static uint64_t search_child(const uts_node *parent, uint32_t index);
TASK(uint64_t, search_child, const uts_node *, uint32_t);

static uint64_t search(const uts_node *node) {
  if (node->depth >= first_serial_depth) return serial_uts(node, depth_limit);
  const uint32_t children = uts_child_count(node);
  if (children == 0) return 1;
  TASK_SCOPE();
  TASK_RECORD(search_child) *const records = (TASK_RECORD(search_child) *)alloca(children * sizeof *records);
  for (uint32_t i = 0; i < children; i++) SPAWN(search_child, &records[i], node, i);
  WAIT_FOR_SCOPE();
  uint64_t total = 1;
  for (uint32_t i = children; i-- > 0;) total += SYNC(search_child, &records[i]);
  return total;
}

static uint64_t search_child(const uts_node *parent, uint32_t index) {
  const uts_node child = uts_child(parent, index);
  return search(&child);
}

static void prepare(const kernel_job *job) {
  const uts_tree *const tree = uts_tree_named((const char *)job->variant);
  root = uts_root(tree);
  depth_limit = (uint32_t)job->size;
  expected = depth_limit == UINT32_MAX ? uts_published_size(tree) : serial_uts(&root, depth_limit);
}

static void check_search(void *context) {
  (void)context;
  check_equal("the number of nodes", search(&root), expected);
}

static void call(void *context) { run_tasks(check_search, context); }

static double ns_per_node(const kernel_job *job) {
  first_serial_depth = job->threshold != 0 && job->threshold < depth_limit ? job->threshold : depth_limit;
  return time_repeated(call, NULL) / (double)expected;
}

REGISTER_KERNELS {
  register_kernel("uts-t1", prepare, ns_per_node, "T1");
  register_kernel("uts-t3", prepare, ns_per_node, "T3");
  register_kernel("uts-t3l", prepare, ns_per_node, "T3L");
}
