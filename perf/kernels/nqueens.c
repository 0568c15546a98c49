/* Counts the ways to place n queens, with a task for every safe square. The size is n. */
#include "adapter.h"
#include "perf/host/check.h"
#include "perf/host/kernel.h"
#include "perf/host/timing.h"

enum { MAX_QUEENS = 16 };

typedef struct queen {
  const struct queen *above;
  int32_t column;
} queen;

static int32_t board_size;
static uint64_t expected;

static bool is_safe(const queen *above, int32_t column) {
  for (int32_t distance = 1; above != NULL; above = above->above, distance++) {
    if (above->column == column || abs(above->column - column) == distance) return false;
  }
  return true;
}

static uint64_t count_completions(const queen *above, int32_t row);
TASK(uint64_t, count_completions, const queen *, int32_t);

static uint64_t count_completions(const queen *above, int32_t row) {
  if (row == board_size) return 1;
  TASK_SCOPE();
  queen choices[MAX_QUEENS];
  TASK_RECORD(count_completions) records[MAX_QUEENS];
  size_t spawned = 0;
  for (int32_t column = 0; column < board_size; column++) {
    if (!is_safe(above, column)) continue;
    queen *const choice = &choices[spawned];
    choice->above = above;
    choice->column = column;
    SPAWN(count_completions, &records[spawned], choice, row + 1);
    spawned++;
  }
  WAIT_FOR_SCOPE();
  uint64_t total = 0;
  for (size_t i = spawned; i-- > 0;) total += SYNC(count_completions, &records[i]);
  return total;
}

/* Another method, for the check: each mask has a bit for a column. */
static uint64_t count_by_masks(uint32_t unused, uint32_t rising, uint32_t falling) {
  if (unused == 0) return 1;
  uint64_t total = 0;
  for (uint32_t safe = unused & ~(rising | falling); safe != 0; safe &= safe - 1) {
    const uint32_t column = safe & -safe;
    total += count_by_masks(unused ^ column, (rising | column) << 1, (falling | column) >> 1);
  }
  return total;
}

static void prepare(const kernel_job *job) {
  if (job->size > MAX_QUEENS) errx(EXIT_FAILURE, "the board takes at most %d queens", MAX_QUEENS);
  board_size = (int32_t)job->size;
  expected = count_by_masks((UINT32_C(1) << board_size) - 1, 0, 0);
}

static void check_count(void *context) {
  (void)context;
  check_equal("the number of solutions", count_completions(NULL, 0), expected);
}

static void call(void *context) { run_tasks(check_count, context); }

static double elapsed_ms(const kernel_job *job) {
  (void)job;
  return to_ms(time_repeated(call, NULL));
}

REGISTER_KERNELS { register_kernel("nqueens", prepare, elapsed_ms, NULL); }
