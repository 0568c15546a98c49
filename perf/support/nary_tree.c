#include "perf/support/nary_tree.h"

#include "perf/host/check.h"

/* By depth, repeating. */
static const size_t fan_outs[] = {3, 8, 2, 5, 7, 4, 6};

/* Makes nodes[root] the root of a subtree of `size` nodes. The descendants take the places from `next` on. */
static void build(nary_node *nodes, size_t root, size_t next, size_t size, size_t depth) {
  const size_t descendants = size - 1;
  const size_t fan_out = fan_outs[depth % (sizeof fan_outs / sizeof *fan_outs)];
  const size_t count = descendants < fan_out ? descendants : fan_out;
  const size_t first_child = next;
  nodes[root] = (nary_node){.children = &nodes[first_child], .child_count = count, .value = root + 1};
  next += count;
  for (size_t i = 0; i < count; i++) {
    const size_t share = (descendants + i) / count;
    build(nodes, first_child + i, next, share, depth + 1);
    next += share - 1;
  }
}

const nary_node *nary_tree_create(uint64_t node_count) {
  nary_node *const nodes = checked_calloc(node_count, sizeof *nodes);
  build(nodes, 0, 1, node_count, 0);
  return nodes;
}
