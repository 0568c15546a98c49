/* Counts the ways to place n queens, with a task for every safe square. The size is n. The threshold is the
 * number of last rows that are filled serially. */
#include "adapter.h"
#include "perf/host/check.h"
#include "perf/host/kernel.h"
#include "perf/host/timing.h"
#include "perf/support/queens.h"

static int32_t board_size;
static int32_t first_serial_row;
static queens_census expected;

static uint64_t count_completions(const queen *above, int32_t row);
TASK(uint64_t, count_completions, const queen *, int32_t);

static uint64_t count_completions(const queen *above, int32_t row) {
  if (row >= first_serial_row) return serial_queens(above, row, board_size);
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

static void prepare(const kernel_job *job) {
  if (job->size > MAX_QUEENS) errx(EXIT_FAILURE, "the board takes at most %d queens", MAX_QUEENS);
  board_size = (int32_t)job->size;
  expected = count_queens_by_masks(board_size);
}

static void check_count(void *context) {
  (void)context;
  check_equal("the number of solutions", count_completions(NULL, 0), expected.solutions);
}

static void call(void *context) { run_tasks(check_count, context); }

static double ns_per_square(const kernel_job *job) {
  first_serial_row = board_size - (int32_t)job->threshold;
  return time_repeated(call, NULL) / (double)expected.safe_squares;
}

REGISTER_KERNELS { register_kernel("nqueens", prepare, ns_per_square, NULL); }
