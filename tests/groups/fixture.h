/* Tasks that several of the group tests use. */
#ifndef FILCH_TESTS_GROUPS_FIXTURE_H
#define FILCH_TESTS_GROUPS_FIXTURE_H

#include <sched.h>
#include <stdatomic.h>

#include "tests/support/latch.h"
#include "tests/support/runtimes.h"

/* As documented: from this many queued tasks, new ones run on the spot. */
enum { FULL_QUEUE = 256 };

typedef struct tally {
  filch_group group;
  atomic_size_t runs;
} tally;

typedef struct node {
  tally *tally;
  size_t remaining;
} node;

static inline int count_run(void *args) {
  atomic_fetch_add_explicit(&((const node *)args)->tally->runs, 1, memory_order_relaxed);
  return 0;
}

static inline void spawn_node(tally *counts, filch_group_task task, size_t remaining) {
  filch_group_spawn(&counts->group, task, &(node){counts, remaining}, sizeof(node));
}

static inline void spawn_leaves(tally *counts, size_t count) {
  for (size_t i = 0; i < count; i++) spawn_node(counts, count_run, 0);
}

/* A tree of 2^(remaining + 1) - 1 tasks. */
static inline int grow_tree(void *args) {
  const node *const self = args;
  for (int i = 0; i < 2 && self->remaining > 0; i++) spawn_node(self->tally, grow_tree, self->remaining - 1);
  return count_run(args);
}

/* A chain of remaining + 1 tasks. */
static inline int grow_chain(void *args) {
  const node *const self = args;
  if (self->remaining > 0) spawn_node(self->tally, grow_chain, self->remaining - 1);
  return count_run(args);
}

static inline void tally_init(tally *counts) {
  filch_group_init(&counts->group);
  counts->runs = 0;
}

/* Without a call of filch, so only other threads can have run them. */
static inline void await_runs(const tally *counts, size_t runs) {
  while (counts->runs < runs) sched_yield();
}

static inline void expect_success(tally *counts, size_t runs) {
  int error = -1;
  cr_assert_eq(filch_group_wait(&counts->group, &error), FILCH_OK);
  cr_assert_eq(error, 0);
  cr_assert_eq(counts->runs, runs, "%zu tasks ran, not %zu", (size_t)counts->runs, runs);
}

#endif
