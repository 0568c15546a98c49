/* What the task kernels do below their thresholds. It is compiled once, so that a contender's compiler cannot decide a
 * comparison of runtimes. */
#ifndef FILCH_PERF_SUPPORT_SERIAL_LEAVES_H
#define FILCH_PERF_SUPPORT_SERIAL_LEAVES_H

#include <stdint.h>

#include "examples/uts_tree.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tree_node {
  const struct tree_node *left; /* Null only in a leaf. */
  const struct tree_node *right;
  uint64_t value;
} tree_node;

enum { SKYNET_FAN_OUT = 10 };

long serial_fib(int n);
uint64_t serial_skynet(uint64_t first, uint64_t leaves);
uint64_t serial_tree_sum(const tree_node *node);

/* The number of nodes, down to the limit. */
uint64_t serial_uts(const uts_node *node, uint32_t depth_limit);

#ifdef __cplusplus
}
#endif

#endif
