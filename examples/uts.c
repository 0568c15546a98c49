/* Unbalanced Tree Search: counts the nodes of a tree that cannot be divided fairly in advance. Every node is a task. */
#include <filch/filch.h>
#include <inttypes.h>

#include "examples/support/command.h"
#include "examples/support/comparison.h"
#include "examples/uts_tree.h"

static uint64_t count_serial(const uts_node *node) {
  const uint32_t children = uts_child_count(node);
  uint64_t nodes = 1;
  for (uint32_t i = 0; i < children; i++) {
    const uts_node child = uts_child(node, i);
    nodes += count_serial(&child);
  }
  return nodes;
}

static uint64_t count_child(const uts_node *parent, uint32_t index);
FILCH_TASK(uint64_t, count_child, const uts_node *, uint32_t);

/* T3L is 17,844 levels deep, so a frame has to be small: it holds only the records that it needs, and they point to
 * the parent instead of copying it. */
static uint64_t count(const uts_node *node) {
  const uint32_t children = uts_child_count(node);
  if (children == 0) return 1;
  filch_task(count_child) subtrees[children];
  for (uint32_t i = 0; i < children; i++) filch_spawn(count_child, &subtrees[i], node, i);
  uint64_t nodes = 1;
  for (uint32_t i = children; i > 0; i--) nodes += filch_sync(count_child, &subtrees[i - 1]);
  return nodes;
}

static uint64_t count_child(const uts_node *parent, uint32_t index) {
  const uts_node child = uts_child(parent, index);
  return count(&child);
}

int main(int argc, char **argv) {
  const char *name = argc > 1 ? argv[1] : "T3";
  const uts_tree *tree = uts_tree_named(name);
  if (argc > 2 || tree == NULL) fail_usage("[T1|T3|T3L]");
  const uts_node root = uts_root(tree);

  stopwatch watch = stopwatch_start();
  const timed_run serial = stopwatch_lap(&watch, count_serial(&root));
  const timed_run parallel = stopwatch_lap(&watch, count(&root));

  if (serial.result != uts_published_size(tree)) {
    fail("%s has %" PRIu64 " nodes, but should have %" PRIu64, name, serial.result, uts_published_size(tree));
  }
  report(stdout, serial, parallel, "uts %s", name);
}
