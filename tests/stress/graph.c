#include "tests/stress/graph.h"

typedef struct grower {
  dice *luck;
  flavour kind;
  node *unused;
} grower;

/* The root, and what a pool or another runtime runs, may be the outermost work of its thread. */
static bool may_be_outermost(const node *self) {
  construct *const around = self->parent != NULL ? self->parent->run_children : NULL;
  return around == NULL || around == run_as_jobs || around == run_as_fibers || around == run_in_other_runtime ||
         around == run_in_contexts;
}

static construct *choose_construct(const grower *self, const node *parent, bool has_only_leaves) {
  static construct *const plain[] = {run_as_tasks, run_as_tasks, run_as_joins};
  static construct *const mixed[] = {
      run_as_tasks,      run_as_tasks,    run_as_tasks,    run_as_joins,        run_as_loop,          run_as_tiles,
      run_as_search,     run_as_scan,     run_as_sort,     run_as_group,        run_as_group,         run_as_reduction,
      run_as_group,      run_as_jobs,     run_as_jobs,     run_in_contexts,     run_in_other_runtime, run_as_fibers,
      run_over_channels, run_as_pipeline, run_as_pipeline, run_as_dependencies, run_as_dependencies};
  static construct *const pooled[] = {run_as_tasks,      run_as_group,    run_as_jobs,
                                      run_as_jobs,       run_as_fibers,   run_over_channels,
                                      run_over_channels, run_as_pipeline, run_as_dependencies};
  static construct *const blocking[] = {run_as_tasks,  run_as_joins,  run_as_loop,  run_as_reduction, run_in_contexts,
                                        block_on_task, block_on_task, gather_tasks, gather_tasks,     block_on_loop};
  static construct *const blocking_groups[] = {run_as_group, block_on_group, block_on_group, gather_group,
                                               gather_group};
  if (self->kind == PLAIN) return PICK(self->luck, plain);
  if (may_be_outermost(parent) && one_in(self->luck, 5)) return run_as_repeated_loop;
  if (self->kind == MIXED) return PICK(self->luck, mixed);
  if (self->kind == POOLED) return PICK(self->luck, pooled);
  /* A group's waiter may have older spawns, which a joiner cannot take or pass. So nothing blocks under a group. */
  if (has_only_leaves && one_in(self->luck, 3)) return PICK(self->luck, blocking_groups);
  return PICK(self->luck, blocking);
}

/* Now and then wide enough to fill a group's deque, or a deque's ring. */
static uint32_t choose_child_count(dice *luck, uint32_t descendants) {
  static const uint32_t bounds[] = {2, 2, 3, 3, 5, 12, 40};
  if (one_in(luck, descendants > 1000 ? 3 : 12)) return descendants - roll_below(luck, descendants / 4 + 1);
  const uint32_t count = 1 + roll_below(luck, PICK(luck, bounds));
  return count < descendants ? count : descendants;
}

static void grow(grower *self, node *parent, uint32_t descendants) {
  parent->seed = roll(self->luck);
  if (descendants == 0) return;
  parent->child_count = choose_child_count(self->luck, descendants);
  parent->children = self->unused;
  self->unused += parent->child_count;
  uint32_t left = descendants - parent->child_count;
  parent->run_children = choose_construct(self, parent, left == 0);
  for (uint32_t i = 0; i < parent->child_count; i++) {
    const uint32_t siblings_left = parent->child_count - i;
    const uint32_t share = siblings_left == 1 ? left : roll_below(self->luck, 2 * left / siblings_left + 1);
    parent->children[i].parent = parent;
    grow(self, &parent->children[i], share);
    left -= share;
  }
}

node *grow_graph(dice *luck, flavour kind, uint32_t node_count) {
  node *const nodes = allocate(node_count, sizeof *nodes);
  grow(&(grower){luck, kind, nodes + 1}, nodes, node_count - 1);
  return nodes;
}
