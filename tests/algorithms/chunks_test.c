/* The documented boundaries of chunks and tiles. */
#include <stdatomic.h>

#include "tests/support/runtimes.h"

static bool is_cut_at_grain(size_t begin, size_t end, size_t first, size_t last, size_t grain) {
  return (begin - first) % grain == 0 && (end - begin == grain || (end == last && end - begin < grain));
}

typedef struct cuts {
  size_t first, last, grain;
  atomic_size_t right, wrong;
} cuts;

static void check_cut(size_t begin, size_t end, void *context) {
  cuts *c = context;
  ++*(is_cut_at_grain(begin, end, c->first, c->last, c->grain) ? &c->right : &c->wrong);
}

static void check_cuts(void *unused) {
  (void)unused;
  for (size_t grain = 1; grain < 1200; grain = grain * 3 + 1) {
    cuts c = {.first = 5, .last = 1005, .grain = grain};
    filch_parallel_for(c.first, c.last, grain, check_cut, &c);
    cr_assert_eq(c.wrong, 0);
    cr_assert_eq(c.right, (1000 + grain - 1) / grain);
  }
}

Test(chunks, start_at_multiples_of_the_grain_from_the_beginning) { run_on_each_shape(1, check_cuts, NULL); }

enum { ROWS = 37, COLUMNS = 101 };

typedef struct grid {
  size_t row_grain, column_grain;
  atomic_uchar visits[ROWS][COLUMNS];
  atomic_int bad_tiles;
} grid;

static void visit_tile(size_t row_begin, size_t row_end, size_t column_begin, size_t column_end, void *context) {
  grid *g = context;
  if (row_end > ROWS || column_end > COLUMNS ||
      (g->row_grain != 0 && !is_cut_at_grain(row_begin, row_end, 0, ROWS, g->row_grain)) ||
      (g->column_grain != 0 && !is_cut_at_grain(column_begin, column_end, 0, COLUMNS, g->column_grain))) {
    g->bad_tiles++;
    return;
  }
  for (size_t row = row_begin; row < row_end; row++) {
    for (size_t column = column_begin; column < column_end; column++) g->visits[row][column]++;
  }
}

static void check_tiles(void *unused) {
  (void)unused;
  static const size_t grains[] = {FILCH_AUTO_GRAIN, 1, 16, 1000};
  for (size_t i = 0; i < 16; i++) {
    grid g = {.row_grain = grains[i / 4], .column_grain = grains[i % 4]};
    filch_parallel_for_2d(0, COLUMNS, g.row_grain, g.column_grain, visit_tile, &g);
    filch_parallel_for_2d(SIZE_MAX, 0, g.row_grain, g.column_grain, visit_tile, &g);
    filch_parallel_for_2d(ROWS, COLUMNS, g.row_grain, g.column_grain, visit_tile, &g);
    size_t visited_once = 0;
    for (size_t cell = 0; cell < (size_t)ROWS * COLUMNS; cell++) {
      visited_once += g.visits[cell / COLUMNS][cell % COLUMNS] == 1;
    }
    cr_assert_eq(g.bad_tiles, 0);
    cr_assert_eq(visited_once, (size_t)ROWS * COLUMNS);
  }
}

Test(chunks, tiles_cover_a_grid_once) { run_on_each_shape(1, check_tiles, NULL); }
