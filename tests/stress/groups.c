/* A group, whose tasks add further tasks, fail and cancel. */
#include <string.h>

#include "tests/stress/jitter.h"
#include "tests/stress/node.h"

enum { NO_CHILD = -1, MOST_PADDING = 600 };

/* The first `roots` children are added by the node. After those, each child adds `fan_out` more. */
typedef struct family {
  filch_group group;
  node *parent;
  uint32_t roots, fan_out;
  int64_t cancelling;  /* This child cancels the group. */
  uint64_t error_odds; /* One in this many fails. */
} family;

typedef struct member {
  family *family;
  uint32_t number, padding_size;
  uint8_t padding[MOST_PADDING];
} member;

static bool fails(const family *self, uint32_t number) {
  return self->parent->children[number].seed % self->error_odds == 0;
}

static void add_child(family *self, uint32_t number);

static void add_offspring(const member *self) {
  const family *const all = self->family;
  for (uint32_t i = 0; i < self->padding_size; i++) CHECK(self->padding[i] == (uint8_t)self->number);
  for (uint32_t i = 0; i < all->fan_out; i++) {
    const uint32_t number = all->roots + self->number * all->fan_out + i;
    if (number < all->parent->child_count) add_child(self->family, number);
  }
}

static int run_member(void *args) {
  const member *const self = args;
  family *const all = self->family;
  node *const child = &all->parent->children[self->number];
  const bool adds_first = child->seed >> 63;
  if (adds_first) add_offspring(self);
  (void)run_node(child);
  if (!adds_first) add_offspring(self);
  if (self->number == all->cancelling) filch_group_cancel(&all->group);
  return fails(all, self->number) ? (int)self->number + 1 : 0;
}

static void skip_member(void *args) {
  const member *const self = args;
  CHECK(filch_group_is_cancelled(&self->family->group));
  skip_node(&self->family->parent->children[self->number]);
  add_offspring(self);
}

static void add_child(family *self, uint32_t number) {
  static const uint32_t padding_sizes[] = {0, 0, 0, 0, 3, 40, 240, MOST_PADDING};
  dice luck = {brief_child(self->parent, number)->input};
  member args;
  args.family = self;
  args.number = number;
  args.padding_size = PICK(&luck, padding_sizes);
  memset(args.padding, (uint8_t)number, args.padding_size);
  filch_group_spawn_with_cleanup(&self->group, run_member, skip_member, &args,
                                 offsetof(member, padding) + args.padding_size);
}

static void add_roots(size_t begin, size_t end, void *context) {
  for (size_t number = begin; number < end; number++) add_child(context, (uint32_t)number);
}

static void check_outcome(const family *self, filch_status status, int error) {
  const node *const children = self->parent->children;
  if (status == FILCH_FAILED) {
    CHECK(error > 0 && children[error - 1].was_run && fails(self, (uint32_t)error - 1));
  } else if (status == FILCH_CANCELLED) {
    CHECK(error == 0 && self->cancelling != NO_CHILD && children[self->cancelling].was_run);
  } else {
    CHECK(status == FILCH_OK && error == 0 && self->cancelling == NO_CHILD);
    for (uint32_t i = 0; i < self->parent->child_count; i++) CHECK(children[i].was_run && !fails(self, i));
  }
}

void run_as_group(node *self, dice *luck) {
  const uint32_t count = self->child_count;
  family all = {.parent = self, .cancelling = NO_CHILD, .error_odds = one_in(luck, 6) ? count + 1 : UINT64_MAX};
  all.roots = one_in(luck, 2) ? count : 1 + roll_below(luck, count);
  all.fan_out = 1 + roll_below(luck, 3);
  if (one_in(luck, 6)) all.cancelling = roll_below(luck, count);
  filch_group_init(&all.group);
  if (one_in(luck, 4)) {
    filch_parallel_for(0, all.roots, 1, add_roots, &all);
  } else {
    add_roots(0, all.roots, &all);
  }
  if (one_in(luck, 3)) dawdle(luck);
  int error = -1;
  const filch_status status = filch_group_wait(&all.group, &error);
  check_outcome(&all, status, error);
}
