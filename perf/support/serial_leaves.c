#include "perf/support/serial_leaves.h"

#include <stddef.h>

long serial_fib(int n) { return n < 2 ? n : serial_fib(n - 1) + serial_fib(n - 2); }

uint64_t serial_skynet(uint64_t first, uint64_t leaves) {
  if (leaves == 1) return first;
  const uint64_t share = leaves / SKYNET_FAN_OUT;
  uint64_t total = 0;
  for (uint64_t i = 0; i < SKYNET_FAN_OUT; i++) total += serial_skynet(first + i * share, share);
  return total;
}

uint64_t serial_tree_sum(const tree_node *node) {
  if (node->left == NULL) return node->value;
  const uint64_t left = node->value + serial_tree_sum(node->left);
  return node->right == NULL ? left : left + serial_tree_sum(node->right);
}

uint64_t serial_uts(const uts_node *node, uint32_t depth_limit) {
  uint64_t total = 1;
  for (uint32_t i = node->depth < depth_limit ? uts_child_count(node) : 0; i-- > 0;) {
    const uts_node child = uts_child(node, i);
    total += serial_uts(&child, depth_limit);
  }
  return total;
}
