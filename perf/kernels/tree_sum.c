/* Sums a balanced binary tree, with a task for every node that has two children. The size is the number of nodes. */
#include "adapter.h"
#include "perf/host/check.h"
#include "perf/host/kernel.h"
#include "perf/host/timing.h"

typedef struct tree_node {
  const struct tree_node *left; /* Null only in a leaf. */
  const struct tree_node *right;
  uint64_t value;
} tree_node;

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
  TASK_SCOPE();
  TASK_RECORD(sum) spawned;
  SPAWN(sum, &spawned, node->SPAWNED_CHILD);
  const uint64_t called = sum(node->CALLED_CHILD);
  WAIT_FOR_SCOPE();
  return node->value + called + SYNC(sum, &spawned);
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
  (void)context;
  check_equal("the sum", sum(root), expected);
}

static void call(void *context) { run_tasks(check_sum, context); }

static double ns_per_node(const kernel_job *job) { return time_repeated(call, NULL) / (double)job->size; }

REGISTER_KERNELS { register_kernel("tree-sum", prepare, ns_per_node, NULL); }
