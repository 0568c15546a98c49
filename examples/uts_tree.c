#include "examples/uts_tree.h"

#include <endian.h>
#include <math.h>
#include <nettle/sha1.h>
#include <stddef.h>
#include <string.h>

enum { ROOT_PREFIX_SIZE = 16, MAX_GEOMETRIC_CHILDREN = 100 };

typedef enum tree_shape { BINOMIAL, GEOMETRIC } tree_shape;

struct uts_tree {
  const char *name;
  uint64_t published_size;
  uint32_t seed;
  tree_shape shape;
  union {
    struct {
      uint32_t root_children;
      uint32_t children;
      double parent_probability;
    } binomial;
    struct {
      uint32_t depth;
      double continue_probability;
    } geometric;
  };
};

static const uts_tree trees[] = {
    {"T1", 4130071, 19, GEOMETRIC, .geometric = {10, 0.8}},
    {"T3", 4112897, 42, BINOMIAL, .binomial = {2000, 8, 0.124875}},
    {"T3L", 111345631, 7, BINOMIAL, .binomial = {2000, 5, 0.200014}},
};

/* SHA-1 of the prefix, followed by the number in big-endian order. */
static void derive_state(const uint8_t *prefix, size_t prefix_size, uint32_t number, uint8_t *state) {
  uint8_t message[UTS_STATE_SIZE + sizeof number];
  memcpy(message, prefix, prefix_size);
  const uint32_t big_endian = htobe32(number);
  memcpy(message + prefix_size, &big_endian, sizeof big_endian);

  struct sha1_ctx hash;
  sha1_init(&hash);
  sha1_update(&hash, prefix_size + sizeof number, message);
  sha1_digest(&hash, UTS_STATE_SIZE, state);
}

/* In [0, 1), from the low 31 bits of the state. */
static double uniform(const uts_node *node) {
  uint32_t big_endian;
  memcpy(&big_endian, node->state + UTS_STATE_SIZE - sizeof big_endian, sizeof big_endian);
  return (be32toh(big_endian) & INT32_MAX) / 0x1p31;
}

const uts_tree *uts_tree_named(const char *name) {
  for (size_t i = 0; i < sizeof trees / sizeof *trees; i++) {
    if (strcmp(trees[i].name, name) == 0) return &trees[i];
  }
  return NULL;
}

uint64_t uts_published_size(const uts_tree *tree) { return tree->published_size; }

uts_node uts_root(const uts_tree *tree) {
  static const uint8_t zeros[ROOT_PREFIX_SIZE];
  uts_node root = {.tree = tree};
  derive_state(zeros, sizeof zeros, tree->seed, root.state);
  return root;
}

uint32_t uts_child_count(const uts_node *node) {
  const uts_tree *tree = node->tree;
  if (tree->shape == BINOMIAL) {
    if (node->depth == 0) return tree->binomial.root_children;
    return uniform(node) < tree->binomial.parent_probability ? tree->binomial.children : 0;
  }
  if (node->depth >= tree->geometric.depth) return 0;
  const uint32_t count = (uint32_t)(log(1 - uniform(node)) / log(tree->geometric.continue_probability));
  return count < MAX_GEOMETRIC_CHILDREN ? count : MAX_GEOMETRIC_CHILDREN;
}

uts_node uts_child(const uts_node *parent, uint32_t index) {
  uts_node child = {.tree = parent->tree, .depth = parent->depth + 1};
  derive_state(parent->state, sizeof parent->state, index, child.state);
  return child;
}
