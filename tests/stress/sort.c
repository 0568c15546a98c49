/* A sort, whose comparator runs a child when it first meets the element that stands for it. */
#include "tests/stress/node.h"

typedef struct element {
  uint32_t key, origin;
} element;

typedef struct sorting {
  node *parent;
  _Atomic bool *is_met;
} sorting;

static uint32_t key_of(const node *parent, uint32_t origin) { return (uint32_t)(mix(parent->seed, origin) % 50); }

static void meet(const sorting *self, const element *met) {
  if (met->origin >= self->parent->child_count) return;
  if (!atomic_exchange_explicit(&self->is_met[met->origin], true, memory_order_relaxed)) {
    (void)run_node(&self->parent->children[met->origin]);
  }
}

static int compare_keys(const void *left, const void *right, void *context) {
  meet(context, left);
  meet(context, right);
  return (int)((const element *)left)->key - (int)((const element *)right)->key;
}

void run_as_sort(node *self, dice *luck) {
  static const size_t widths[] = {1, 1, 3, 100}; /* The last is sorted through pointers. */
  const size_t width = PICK(luck, widths);
  const uint32_t count = self->child_count + 1 + roll_below(luck, 200);
  element *const elements = allocate(count, width * sizeof *elements);
  for (uint32_t i = 0; i < count; i++) elements[i * width] = (element){key_of(self, i), i};
  sorting job = {self, allocate(self->child_count, sizeof *job.is_met)};
  CHECK(filch_parallel_sort(elements, count, width * sizeof *elements, compare_keys, &job) == FILCH_OK);

  for (uint32_t i = 0; i < count; i++) {
    const element next = elements[i * width];
    CHECK(next.origin < count && next.key == key_of(self, next.origin));
    if (i == 0) continue;
    const element last = elements[(i - 1) * width];
    CHECK(last.key < next.key || (last.key == next.key && last.origin < next.origin));
  }
  free(job.is_met);
  free(elements);
}
