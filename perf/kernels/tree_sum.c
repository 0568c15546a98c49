/* Sums a balanced binary tree, with a task for every node that has two children. The size is the number of nodes.
 * The threshold is the depth from which the sum is serial. */
#include "adapter.h"
#include "perf/host/check.h"
#include "perf/host/fork_join.h"
#include "perf/host/kernel.h"
#include "perf/host/timing.h"
#include "perf/support/serial_leaves.h"

/* Every contender walks the nodes in the order in which they lie in memory. */
#ifdef SPAWNS_RUN_FIRST
#define SPAWNED_CHILD left
#define CALLED_CHILD right
#else
#define SPAWNED_CHILD right
#define CALLED_CHILD left
#endif

static const tree_node *root;
static uint64_t expected;

static uint64_t sum(const tree_node *node);
TASK(uint64_t, sum, const tree_node *);

static uint64_t sum(const tree_node *node) {
  if (node->left == NULL) return node->value;
  if (node->right == NULL) return node->value + sum(node->left);
  FORK_JOIN(uint64_t, sum, spawned, (node->SPAWNED_CHILD), called, (node->CALLED_CHILD));
  return node->value + called + spawned;
}

/* Apart from sum, which would otherwise pay for the count of levels. */
static uint64_t sum_levels(const tree_node *node, uint32_t levels);
TASK(uint64_t, sum_levels, const tree_node *, uint32_t);

static uint64_t sum_levels(const tree_node *node, uint32_t levels) {
  if (levels == 0 || node->right == NULL) return serial_tree_sum(node);
  FORK_JOIN(uint64_t, sum_levels, spawned, (node->SPAWNED_CHILD, levels - 1), called, (node->CALLED_CHILD, levels - 1));
  return node->value + called + spawned;
}

/* Links nodes[first, first + count) in preorder, and numbers them from first + 1. */
static const tree_node *build(tree_node *nodes, uint64_t first, uint64_t count) {
  if (count == 0) return NULL;
  const uint64_t left_count = count / 2;
  nodes[first].value = first + 1;
  nodes[first].left = build(nodes, first + 1, left_count);
  nodes[first].right = build(nodes, first + 1 + left_count, count - 1 - left_count);
  return &nodes[first];
}

static void prepare(const kernel_job *job) {
  root = build((tree_node *)checked_calloc(job->size, sizeof(tree_node)), 0, job->size);
  expected = job->size * (job->size + 1) / 2;
}

static void check_sum(void *context) {
  const uint32_t levels = *(const uint32_t *)context;
  check_equal("the sum", levels == 0 ? sum(root) : sum_levels(root, levels), expected);
}

static void call(void *context) { run_tasks(check_sum, context); }

static double ns_per_node(const kernel_job *job) {
  uint32_t levels = job->threshold;
  return time_repeated(call, &levels) / (double)job->size;
}

REGISTER_KERNELS { register_kernel("tree-sum", prepare, ns_per_node, NULL); }
