/* A tree whose nodes have different numbers of children. */
#ifndef FILCH_PERF_SUPPORT_NARY_TREE_H
#define FILCH_PERF_SUPPORT_NARY_TREE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct nary_node {
  const struct nary_node *children;
  size_t child_count;
  uint64_t value;
} nary_node;

/* The values are 1 to node_count. The shape is regular, so that mispredicted branches do not hide a spawn's cost. */
const nary_node *nary_tree_create(uint64_t node_count);

#ifdef __cplusplus
}
#endif

#endif
