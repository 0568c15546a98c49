/* The serial parts of n queens. */
#ifndef FILCH_PERF_SUPPORT_QUEENS_H
#define FILCH_PERF_SUPPORT_QUEENS_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { MAX_QUEENS = 16 };

typedef struct queen {
  const struct queen *above;
  int32_t column;
} queen;

static inline bool is_safe(const queen *above, int32_t column) {
  for (int32_t distance = 1; above != NULL; above = above->above, distance++) {
    if (above->column == column || abs(above->column - column) == distance) return false;
  }
  return true;
}

/* The ways to fill the board from this row on. */
uint64_t serial_queens(const queen *above, int32_t row, int32_t board_size);

typedef struct queens_census {
  uint64_t solutions;
  uint64_t safe_squares; /* Over the whole search: one for each task. */
} queens_census;

/* Another method, for the check. */
queens_census count_queens_by_masks(int32_t board_size);

#ifdef __cplusplus
}
#endif

#endif
