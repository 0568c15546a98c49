/* A group of dependent tasks, which share a few cells of plain memory. One may fail. */
#include "tests/stress/node.h"

enum { CELLS = 6, MOST_USES = 3, LARGE_ARGS = 40000 };

typedef struct cell {
  uint32_t last_writer; /* Its number plus one, whether it ran or was skipped. */
  bool is_tainted;      /* A failed child, or one that depends on it, has written it. */
} cell;

typedef struct plan {
  filch_group group;
  node *parent;
  uint32_t failing;
  cell cells[CELLS];
} plan;

typedef struct step {
  plan *plan;
  uint32_t number, use_count;
  filch_access uses[MOST_USES];
  uint32_t last_writers[MOST_USES];
} step;

/* Returns whether the step depends on the failed one. */
static bool check_cells(const step *self) {
  bool is_tainted = false;
  for (uint32_t i = 0; i < self->use_count; i++) {
    const cell *const used = self->uses[i].address;
    CHECK(used->last_writer == self->last_writers[i]);
    is_tainted |= used->is_tainted;
  }
  return is_tainted;
}

static void write_cells(const step *self, bool is_tainted) {
  for (uint32_t i = 0; i < self->use_count; i++) {
    if (self->uses[i].mode == FILCH_WRITES) *(cell *)self->uses[i].address = (cell){self->number + 1, is_tainted};
  }
}

static int run_step(void *args) {
  const step *const self = args;
  CHECK(!check_cells(self));
  (void)run_node(&self->plan->parent->children[self->number]);
  CHECK(!check_cells(self));
  const bool fails = self->number == self->plan->failing;
  write_cells(self, fails);
  return fails;
}

static void skip_step(void *args) {
  const step *const self = args;
  CHECK(filch_cancellation_requested());
  skip_node(&self->plan->parent->children[self->number]);
  write_cells(self, check_cells(self));
}

void run_as_dependencies(node *self, dice *luck) {
  plan all = {.parent = self, .failing = one_in(luck, 5) ? roll_below(luck, self->child_count) : UINT32_MAX};
  /* Large arguments fill the window, so that the spawner helps and waits. */
  const size_t size = sizeof(step) + (one_in(luck, 2) ? LARGE_ARGS : 0);
  step *const next = allocate(1, size);
  uint32_t last_writers[CELLS] = {0};
  filch_group_init(&all.group);
  for (uint32_t number = 0; number < self->child_count; number++) {
    (void)brief_child(self, number);
    *next = (step){.plan = &all, .number = number, .use_count = roll_below(luck, MOST_USES + 1)};
    for (uint32_t i = 0; i < next->use_count; i++) {
      const uint32_t index = roll_below(luck, CELLS);
      next->uses[i] = (filch_access){&all.cells[index], one_in(luck, 3) ? FILCH_WRITES : FILCH_READS};
      next->last_writers[i] = last_writers[index];
    }
    for (uint32_t i = 0; i < next->use_count; i++) {
      if (next->uses[i].mode == FILCH_WRITES)
        last_writers[(const cell *)next->uses[i].address - all.cells] = number + 1;
    }
    filch_group_spawn_after_with_cleanup(&all.group, run_step, skip_step, next, size, next->uses, next->use_count);
  }
  free(next);
  CHECK(filch_group_wait(&all.group, NULL) == (all.failing == UINT32_MAX ? FILCH_OK : FILCH_FAILED));
  for (uint32_t i = 0; i < self->child_count; i++) CHECK(self->children[i].was_run || all.failing != UINT32_MAX);
}
