#include "perf/support/queens.h"

uint64_t serial_queens(const queen *above, int32_t row, int32_t board_size) {
  if (row == board_size) return 1;
  uint64_t total = 0;
  for (int32_t column = 0; column < board_size; column++) {
    if (is_safe(above, column)) total += serial_queens(&(queen){above, column}, row + 1, board_size);
  }
  return total;
}

/* Each mask has a bit for a column. */
static void count_by_masks(queens_census *census, uint32_t unused, uint32_t rising, uint32_t falling) {
  census->solutions += unused == 0;
  for (uint32_t safe = unused & ~(rising | falling); safe != 0; safe &= safe - 1) {
    const uint32_t column = safe & -safe;
    census->safe_squares++;
    count_by_masks(census, unused ^ column, (rising | column) << 1, (falling | column) >> 1);
  }
}

queens_census count_queens_by_masks(int32_t board_size) {
  queens_census census = {0};
  count_by_masks(&census, (UINT32_C(1) << board_size) - 1, 0, 0);
  return census;
}
