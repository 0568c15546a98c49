/* Counts the ways to place N queens so that none attacks another. It shows a struct passed by value, an array of
 * task records, and filch_wants_tasks() in place of a threshold. */
#include <filch/filch.h>

#include "examples/support/command.h"
#include "examples/support/comparison.h"

enum { MAX_QUEENS = 27 };

/* Each mask has one bit for each column of the next row. */
typedef struct board {
  uint32_t free_columns;
  uint32_t left_attacks;
  uint32_t right_attacks;
} board;

static uint32_t safe_squares(board position) {
  return position.free_columns & ~(position.left_attacks | position.right_attacks);
}

static board place_on_first(board position, uint32_t squares) {
  const uint32_t queen = squares & -squares;
  return (board){position.free_columns & ~queen, (position.left_attacks | queen) << 1,
                 (position.right_attacks | queen) >> 1};
}

static uint64_t solve_serial(board position) {
  if (position.free_columns == 0) return 1;
  uint64_t solutions = 0;
  for (uint32_t squares = safe_squares(position); squares != 0; squares &= squares - 1) {
    solutions += solve_serial(place_on_first(position, squares));
  }
  return solutions;
}

static uint64_t solve(board position);
FILCH_TASK(uint64_t, solve, board);

static uint64_t solve(board position) {
  if (position.free_columns == 0 || !filch_wants_tasks()) return solve_serial(position);
  filch_task(solve) moves[MAX_QUEENS];
  size_t count = 0;
  for (uint32_t squares = safe_squares(position); squares != 0; squares &= squares - 1) {
    filch_spawn(solve, &moves[count++], place_on_first(position, squares));
  }
  uint64_t solutions = 0;
  while (count > 0) solutions += filch_sync(solve, &moves[--count]);
  return solutions;
}

int main(int argc, char **argv) {
  number_argument size = {"N", 1, MAX_QUEENS, 12};
  parse_numbers(argc, argv, &size, 1);
  const uint32_t queens = (uint32_t)size.value;
  const board empty = {.free_columns = (UINT32_C(1) << queens) - 1};

  stopwatch watch = stopwatch_start();
  const timed_run serial = stopwatch_lap(&watch, solve_serial(empty));
  const timed_run parallel = stopwatch_lap(&watch, solve(empty));
  report(stdout, serial, parallel, "nqueens %u", queens);
}
