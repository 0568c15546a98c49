/* Sums a tree whose nodes have up to eight children, with a task for every child. A node keeps its records in a
 * variable-length array. The size is the number of nodes.
 *
 * __extension__ marks the arrays, which are not standard when this file is compiled as C++. */
#include "perf/support/nary_tree.h"
#include "adapter.h"
#include "perf/host/check.h"
#include "perf/host/kernel.h"
#include "perf/host/timing.h"

static const nary_node *root;
static uint64_t expected;
static bool is_split;

static uint64_t sum(const nary_node *node);
TASK(uint64_t, sum, const nary_node *);

static uint64_t sum(const nary_node *node) {
  const size_t count = node->child_count;
  if (count == 0) return node->value;
  TASK_SCOPE();
  __extension__ TASK_RECORD(sum) records[count];
  for (size_t i = 0; i < count; i++) SPAWN(sum, &records[i], &node->children[i]);
  WAIT_FOR_SCOPE();
  uint64_t total = node->value;
  for (size_t i = count; i-- > 0;) total += SYNC(sum, &records[i]);
  return total;
}

/* The same, as the tutorial advises for tiny leaves: the base case is apart, so that the syncs can inline it. */
static uint64_t split_sum(const nary_node *node);
TASK(uint64_t, split_sum, const nary_node *);

static uint64_t sum_parent(const nary_node *node) {
  const size_t count = node->child_count;
  TASK_SCOPE();
  __extension__ TASK_RECORD(split_sum) records[count];
  for (size_t i = 0; i < count; i++) SPAWN(split_sum, &records[i], &node->children[i]);
  WAIT_FOR_SCOPE();
  uint64_t total = node->value;
  for (size_t i = count; i-- > 0;) total += SYNC(split_sum, &records[i]);
  return total;
}

static uint64_t split_sum(const nary_node *node) { return node->child_count == 0 ? node->value : sum_parent(node); }

static void prepare(const kernel_job *job) {
  root = nary_tree_create(job->size);
  is_split = job->variant != NULL;
  expected = job->size * (job->size + 1) / 2;
}

static void check_sum(void *context) {
  (void)context;
  check_equal("the sum", is_split ? split_sum(root) : sum(root), expected);
}

static void call(void *context) { run_tasks(check_sum, context); }

static double ns_per_node(const kernel_job *job) { return time_repeated(call, NULL) / (double)job->size; }

REGISTER_KERNELS {
  register_kernel("nary-tree", prepare, ns_per_node, NULL);
  register_kernel("nary-tree-split", prepare, ns_per_node, "split");
}
