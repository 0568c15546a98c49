/* Unbalanced Tree Search, with a task for every node. The size is the depth at which the search stops. */
#include <alloca.h>

#include "adapter.h"
#include "examples/uts_tree.h"
#include "perf/host/check.h"
#include "perf/host/kernel.h"
#include "perf/host/timing.h"

static uts_node root;
static uint32_t depth_limit;
static uint64_t expected;

static uint32_t count_children(const uts_node *node) { return node->depth < depth_limit ? uts_child_count(node) : 0; }

static uint64_t search_child(const uts_node *parent, uint32_t index);
TASK(uint64_t, search_child, const uts_node *, uint32_t);

static uint64_t search(const uts_node *node) {
  const uint32_t children = count_children(node);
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

static uint64_t search_serially(const uts_node *node) {
  uint64_t total = 1;
  for (uint32_t i = count_children(node); i-- > 0;) {
    const uts_node child = uts_child(node, i);
    total += search_serially(&child);
  }
  return total;
}

static void prepare(const kernel_job *job) {
  const uts_tree *const tree = uts_tree_named((const char *)job->variant);
  root = uts_root(tree);
  depth_limit = (uint32_t)job->size;
  expected = depth_limit == UINT32_MAX ? uts_published_size(tree) : search_serially(&root);
}

static void check_search(void *context) {
  (void)context;
  check_equal("the number of nodes", search(&root), expected);
}

static void call(void *context) { run_tasks(check_search, context); }

static double elapsed_ms(const kernel_job *job) {
  (void)job;
  return to_ms(time_repeated(call, NULL));
}

REGISTER_KERNELS {
  register_kernel("uts-t1", prepare, elapsed_ms, "T1");
  register_kernel("uts-t3", prepare, elapsed_ms, "T3");
  register_kernel("uts-t3l", prepare, elapsed_ms, "T3L");
}
