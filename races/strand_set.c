/* A function here that returns a subtree takes no reference to it, so a new node starts with none. */
#include "races/strand_set.h"

static strand_node *retain(strand_node *node) {
  if (is_node(node)) node->references++;
  return node;
}

void filch_race_set_free_node(strand_node *node, uint32_t height) {
  for (size_t i = 0; height > 0 && i < FAN; i++) drop_node(node->children[i], height - 1);
  deallocate(node);
}

static bool are_equal(const strand_node *left, const strand_node *right) {
  uint64_t difference = 0;
  for (size_t i = 0; i < FAN; i++) difference |= left->bits[i] ^ right->bits[i];
  return difference == 0;
}

static uint64_t full_slot(uint32_t height) { return height == 0 ? UINT64_MAX : (uintptr_t)FULL_SUBTREE; }

static strand_node *make_node(const strand_node *content, uint32_t height) {
  uint64_t difference = 0;
  for (size_t i = 0; i < FAN; i++) difference |= content->bits[i] ^ full_slot(height);
  if (difference == 0) return FULL_SUBTREE;
  strand_node *const node = allocate(sizeof *node);
  *node = *content;
  node->references = 0;
  node->is_absorbed = node->is_preferred = false;
  for (size_t i = 0; height > 0 && i < FAN; i++) (void)retain(node->children[i]);
  return node;
}

/* Which of two equal nodes survives a union, so that sets come to share what they have in common. */
static bool outranks(const strand_node *node, const strand_node *other) {
  return node->is_preferred != other->is_preferred ? node->is_preferred : node->references > other->references;
}

static strand_node *unite(strand_node *left, strand_node *right, uint32_t height, bool absorbs) {
  if (left == right || right == NULL || left == FULL_SUBTREE) return left;
  if (absorbs && is_node(right)) {
    if (right->is_absorbed) return left;
    right->is_absorbed = true;
  }
  if (left == NULL || right == FULL_SUBTREE) return right;
  strand_node both;
  for (size_t i = 0; i < FAN; i++) {
    if (height == 0) {
      both.bits[i] = left->bits[i] | right->bits[i];
    } else {
      both.children[i] = unite(left->children[i], right->children[i], height - 1, absorbs);
    }
  }
  const bool is_right = are_equal(&both, right);
  if (are_equal(&both, left) && (!is_right || outranks(left, right))) return left;
  return is_right ? right : make_node(&both, height);
}

static strand_node *with_block(strand_node *node, uint32_t height, uint64_t block, const uint64_t *bits) {
  if (node == FULL_SUBTREE) return node;
  strand_node changed = node != NULL ? *node : (strand_node){0};
  if (height == 0) {
    for (size_t i = 0; i < FAN; i++) changed.bits[i] |= bits[i];
  } else {
    strand_node **const child = &changed.children[(block >> (height - 1) * FAN_BITS) % FAN];
    *child = with_block(*child, height - 1, block, bits);
  }
  return node != NULL && are_equal(&changed, node) ? node : make_node(&changed, height);
}

static void replace_root(strand_set *set, strand_node *root) {
  strand_node *const old = set->root;
  set->root = retain(root);
  drop_node(old, set->height);
}

static void add_level(strand_set *set) {
  if (set->root != NULL) replace_root(set, make_node(&(strand_node){.children = {set->root}}, set->height + 1));
  set->height++;
}

static void add_to_trie(strand_set *set, uint64_t block, const uint64_t *bits) {
  uint64_t any = 0;
  for (size_t i = 0; i < FAN; i++) any |= bits[i];
  if (any == 0) return;
  while (block >> set->height * FAN_BITS != 0) add_level(set);
  replace_root(set, with_block(set->root, set->height, block, bits));
}

void filch_race_set_retire_block(strand_set *set, uint64_t next_block) {
  add_to_trie(set, set->block, set->bits);
  set->block = next_block;
  for (size_t i = 0; i < FAN; i++) set->bits[i] = 0;
}

void filch_race_set_join_other_block(strand_set *set, const strand_set *other) {
  if (other->block < set->block) {
    add_to_trie(set, other->block, other->bits);
    return;
  }
  filch_race_set_retire_block(set, other->block);
  for (size_t i = 0; i < FAN; i++) set->bits[i] = other->bits[i];
}

void filch_race_set_join_trie(strand_set *set, const strand_set *other, bool absorbs) {
  strand_set level;
  set_copy(&level, other);
  while (level.height < set->height) add_level(&level);
  while (set->height < level.height) add_level(set);
  replace_root(set, unite(set->root, level.root, set->height, absorbs));
  set_drop(&level);
}

static void prefer(strand_node *node, uint32_t height) {
  if (!is_node(node) || node->is_preferred) return;
  node->is_preferred = true;
  for (size_t i = 0; height > 0 && i < FAN; i++) prefer(node->children[i], height - 1);
}

void filch_race_set_prefer(const strand_set *set) { prefer(set->root, set->height); }

/* Empties a node's slots on the other side of that one. */
static void clear_beside(uint64_t *slots, size_t slot, set_side side) {
  for (size_t i = 0; i < FAN; i++) {
    if (side == FROM_CUT ? i < slot : i > slot) slots[i] = 0;
  }
}

static void cut_block(uint64_t *bits, strand cut, set_side side) {
  const uint64_t from_cut = UINT64_MAX << cut % 64;
  clear_beside(bits, cut / 64 % FAN, side);
  bits[cut / 64 % FAN] &= side == FROM_CUT ? from_cut : ~from_cut;
}

static strand_node *cut_node(const strand_node *node, uint32_t height, strand cut, set_side side) {
  if (node == NULL) return NULL;
  strand_node changed;
  for (size_t i = 0; i < FAN; i++) changed.bits[i] = is_node(node) ? node->bits[i] : full_slot(height);
  if (height == 0) {
    cut_block(changed.bits, cut, side);
  } else {
    const size_t slot = (cut >> (BLOCK_BITS + (height - 1) * FAN_BITS)) % FAN;
    clear_beside(changed.bits, slot, side);
    changed.children[slot] = cut_node(changed.children[slot], height - 1, cut, side);
  }
  return make_node(&changed, height);
}

void filch_race_set_cut(strand_set *part, const strand_set *set, strand cut, set_side side) {
  set_copy(part, set);
  const uint64_t block = cut >> BLOCK_BITS;
  if (block == set->block) {
    cut_block(part->bits, cut, side);
  } else if (side == BEFORE_CUT) {
    for (size_t i = 0; i < FAN; i++) part->bits[i] = 0;
  }
  if (block != set->block && block >> set->height * FAN_BITS == 0) {
    replace_root(part, cut_node(set->root, set->height, cut, side));
  } else if (side == FROM_CUT) {
    replace_root(part, NULL);
  }
}

strand filch_race_set_last(const strand_set *set) {
  strand last = ((set->block + 1) << BLOCK_BITS) - 1;
  while (!block_has(set->bits, last)) last--;
  return last;
}

uint64_t filch_race_set_rank(const strand_set *set, strand last) {
  uint64_t count = 0;
  for (strand each = 0; each <= last; each++) count += set_has(set, each);
  return count;
}
