/* The trees of the Unbalanced Tree Search benchmark (Olivier et al., 2006). A node's children follow from its hash,
 * so a tree is the same in any order of search, yet nothing tells how large a subtree is until it has been searched. */
#ifndef FILCH_EXAMPLES_UTS_TREE_H
#define FILCH_EXAMPLES_UTS_TREE_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define UTS_STATE_SIZE 20

typedef struct uts_tree uts_tree;

typedef struct uts_node {
  const uts_tree *tree;
  uint32_t depth;
  uint8_t state[UTS_STATE_SIZE];
} uts_node;

/* T1 is shallow and bushy, T3 is deep and thin, and T3L is deeper still. Null for any other name. */
const uts_tree *uts_tree_named(const char *name);

/* The number of nodes that the benchmark's authors give, to check a search against. */
uint64_t uts_published_size(const uts_tree *tree);

uts_node uts_root(const uts_tree *tree);
uint32_t uts_child_count(const uts_node *node);
uts_node uts_child(const uts_node *parent, uint32_t index);

#ifdef __cplusplus
}
#endif

#endif
