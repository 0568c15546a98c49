/* Complete binary trees, run one after another: the work is the number of leaves, and the span the sum of heights. */
#include <inttypes.h>
#include <stdio.h>

#include "tests/bounds/bounds.h"

enum { MOST_STEALS_PER_WORKER_AND_LEVEL = 8 };

typedef struct forest {
  uint32_t trees, height;
} forest;

static void descend(uint64_t first_leaf, uint64_t width, uint64_t leaves);
FILCH_VOID_TASK(descend, uint64_t, uint64_t, uint64_t);

static void descend(uint64_t first_leaf, uint64_t width, uint64_t leaves) {
  if (width == 1) {
    nap_now_and_then(first_leaf, leaves);
    return;
  }
  filch_task(descend) right;
  filch_spawn(descend, &right, first_leaf + width / 2, width / 2, leaves);
  descend(first_leaf, width / 2, leaves);
  filch_sync(descend, &right);
}

static void run_forest(void *context) {
  const forest *const shape = context;
  const uint64_t leaves = UINT64_C(1) << shape->height;
  for (uint32_t i = 0; i < shape->trees; i++) descend(0, leaves, leaves);
}

bool count_steals(size_t workers) {
  forest shapes[] = {{1, 12}, {1, 16}, {1, 20}, {8, 13}};
  double most = 0;
  bool has_stolen = false;
  for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
    const uint64_t steals =
        run_in_new_runtime((filch_runtime_config){.workers = workers}, run_forest, &shapes[i]).steals;
    const double ratio = (double)steals / (double)(workers * shapes[i].trees * shapes[i].height);
    if (ratio > most) most = ratio;
    has_stolen |= steals > 0;
    printf("%14" PRIu64, steals);
  }
  printf("%25.2f", most);
  return has_stolen && most <= MOST_STEALS_PER_WORKER_AND_LEVEL;
}
