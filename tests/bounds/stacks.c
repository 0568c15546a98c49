/* With small frames, a tree shows what the scheduler's own frames add. With large ones, it would show a joiner that
 * took foreign work, and so piled a second path on its own. */
#include <alloca.h>
#include <inttypes.h>
#include <stdio.h>

#include "tests/bounds/bounds.h"

/* The excess has room for a steal at every level in any build, but not for one large frame. */
enum { SMALL_FRAME = 16, LARGE_FRAME = 32768, MOST_EXCESS = 16384, HEIGHT = 12 };

typedef struct tree {
  size_t frame_size;
  _Atomic uint64_t deepest;
} tree;

static _Thread_local uintptr_t stack_base;

static void climb(tree *shape, uint64_t first_leaf, uint64_t width);
FILCH_VOID_TASK(climb, tree *, uint64_t, uint64_t);

__attribute__((noinline)) static void climb(tree *shape, uint64_t first_leaf, uint64_t width) {
  volatile char *const frame = alloca(shape->frame_size); /* Unlike an array, no sanitizer moves it off the stack. */
  frame[0] = 0;
  raise_to(&shape->deepest, stack_base - (uintptr_t)frame);
  if (width == 1) {
    nap_now_and_then(first_leaf, 1U << HEIGHT);
    return;
  }
  filch_task(climb) right;
  filch_spawn(climb, &right, shape, first_leaf + width / 2, width / 2);
  climb(shape, first_leaf, width / 2);
  filch_sync(climb, &right);
}

static void mark_stack_base(size_t worker_index, void *context) {
  (void)worker_index;
  (void)context;
  stack_base = (uintptr_t)__builtin_frame_address(0);
}

static void run_tree(void *context) {
  mark_stack_base(0, NULL);
  climb(context, 0, 1U << HEIGHT);
}

static uint64_t deepest_stack(size_t workers, size_t frame_size) {
  tree shape = {.frame_size = frame_size};
  (void)run_in_new_runtime((filch_runtime_config){.workers = workers, .on_worker_start = mark_stack_base}, run_tree,
                           &shape);
  return atomic_load_explicit(&shape.deepest, memory_order_relaxed);
}

static bool compare_with_serial(size_t workers, size_t frame_size) {
  const uint64_t serial = deepest_stack(1, frame_size);
  const uint64_t parallel = deepest_stack(workers, frame_size);
  printf("%22" PRIu64 "%10" PRIu64, serial, parallel);
  return serial > HEIGHT * frame_size && parallel < serial + MOST_EXCESS;
}

bool measure_stacks(size_t workers) {
  const bool holds_for_small = compare_with_serial(workers, SMALL_FRAME);
  return compare_with_serial(workers, LARGE_FRAME) && holds_for_small;
}
