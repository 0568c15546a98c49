/* A set of strands, which does the job of a vector clock.
 *
 * A strand is a stretch of code with no fork or release inside it. Strands are numbered in the order in which they run.
 * A set is a bitmap of those numbers. Its newest block is held by value. The others lie in an immutable trie that sets
 * share, and in which a full subtree takes no memory. So a copy takes constant time, and a union visits only the
 * subtrees that differ. All zero is the empty set. */
#ifndef FILCH_RACES_STRAND_SET_H
#define FILCH_RACES_STRAND_SET_H

#include "races/support.h"

typedef uint64_t strand;

enum { FAN_BITS = 3, FAN = 1 << FAN_BITS, BLOCK_BITS = FAN_BITS + 6 };

typedef struct strand_node {
  uint32_t references;
  bool is_absorbed;  /* See set_absorb(). */
  bool is_preferred; /* See filch_race_set_prefer(). */
  union {
    struct strand_node *children[FAN]; /* Null is an empty subtree. */
    uint64_t bits[FAN];                /* At height 0. */
  };
} strand_node;

#define FULL_SUBTREE ((strand_node *)1)

typedef struct strand_set {
  strand_node *root; /* Holds only blocks before `block`. */
  uint32_t height;
  uint64_t block;
  uint64_t bits[FAN];
} strand_set;

static inline bool is_node(const strand_node *node) { return (uintptr_t)node > (uintptr_t)FULL_SUBTREE; }

static inline bool block_has(const uint64_t *bits, strand member) { return bits[member / 64 % FAN] >> member % 64 & 1; }

static inline bool set_has(const strand_set *set, strand member) {
  const uint64_t block = member >> BLOCK_BITS;
  if (block == set->block) return block_has(set->bits, member);
  uint32_t shift = set->height * FAN_BITS;
  if (block >> shift != 0) return false;
  const strand_node *node = set->root;
  while (is_node(node)) {
    if (shift == 0) return block_has(node->bits, member);
    shift -= FAN_BITS;
    node = node->children[(block >> shift) % FAN];
  }
  return node != NULL;
}

void filch_race_set_retire_block(strand_set *set, uint64_t next_block);
void filch_race_set_free_node(strand_node *node, uint32_t height);

/* Makes the strand's block the one that is held by value. No member may lie in a later block. */
static inline void set_advance(strand_set *set, strand to) {
  if (to >> BLOCK_BITS != set->block) filch_race_set_retire_block(set, to >> BLOCK_BITS);
}

/* No member may lie in a later block. */
static inline void set_add(strand_set *set, strand member) {
  set_advance(set, member);
  set->bits[member / 64 % FAN] |= UINT64_C(1) << member % 64;
}

/* Overwrites `copy`, without dropping it. */
static inline void set_copy(strand_set *copy, const strand_set *set) {
  *copy = *set;
  if (is_node(set->root)) set->root->references++;
}

static inline void drop_node(strand_node *node, uint32_t height) {
  if (is_node(node) && --node->references == 0) filch_race_set_free_node(node, height);
}

/* The set must not be used again. */
static inline void set_drop(const strand_set *set) { drop_node(set->root, set->height); }

static inline void set_clear(strand_set *set) {
  set_drop(set);
  *set = (strand_set){0};
}

void filch_race_set_join_trie(strand_set *set, const strand_set *other, bool absorbs);
void filch_race_set_join_other_block(strand_set *set, const strand_set *other);

/* Adds only the members in the other set's newest block. */
static inline void set_join_block(strand_set *set, const strand_set *other) {
  if (set->block != other->block) {
    filch_race_set_join_other_block(set, other);
    return;
  }
  for (size_t i = 0; i < FAN; i++) set->bits[i] |= other->bits[i];
}

static inline bool shares_trie(const strand_set *set, const strand_set *other) {
  return set->root == other->root && set->height == other->height;
}

static inline void set_join(strand_set *set, const strand_set *other) {
  set_join_block(set, other);
  if (other->root != NULL && !shares_trie(set, other)) filch_race_set_join_trie(set, other, false);
}

/* A union that marks the other's subtrees, and skips those that are marked. So among sets that may share subtrees, only
 * one may absorb, and it must never lose a member. */
static inline void set_absorb(strand_set *set, const strand_set *other) {
  set_join_block(set, other);
  if (other->root != NULL) filch_race_set_join_trie(set, other, true);
}

/* Has unions keep this set's subtrees in place of equal ones. */
void filch_race_set_prefer(const strand_set *set);

typedef enum set_side { BEFORE_CUT, FROM_CUT } set_side;

/* Overwrites `part` with the members on one side of the cut, which must not lie after the block that is held by value.
 */
void filch_race_set_cut(strand_set *part, const strand_set *set, strand cut, set_side side);

/* There must be a member in the block that is held by value. */
strand filch_race_set_last(const strand_set *set);

/* How many members are not after the strand. It takes linear time. */
uint64_t filch_race_set_rank(const strand_set *set, strand last);

#endif
