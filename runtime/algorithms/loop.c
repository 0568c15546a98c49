#include <filch/loop.h>

#include "runtime/algorithms/split.h"

void filch_parallel_for(size_t begin, size_t end, size_t grain, filch_loop_body body, void *context) {
  if (begin >= end) return;
  filch_split split = filch_split_for(begin, end, grain, (uintptr_t)body, body, context);
  filch_split_run(&split);
}

typedef struct tiled_loop {
  size_t columns, column_grain;
  filch_tile_body body;
  void *context;
  size_t row_begin, row_end;
} tiled_loop;

static void run_tile(size_t begin, size_t end, void *context) {
  const tiled_loop *const band = context;
  band->body(band->row_begin, band->row_end, begin, end, band->context);
}

static void run_band(size_t begin, size_t end, void *context) {
  tiled_loop band = *(const tiled_loop *)context;
  band.row_begin = begin;
  band.row_end = end;
  filch_split split = filch_split_for(0, band.columns, band.column_grain, (uintptr_t)band.body, run_tile, &band);
  filch_split_run(&split);
}

void filch_parallel_for_2d(size_t rows, size_t columns, size_t row_grain, size_t column_grain, filch_tile_body body,
                           void *context) {
  tiled_loop loop = {.columns = columns, .column_grain = column_grain, .body = body, .context = context};
  filch_split split = filch_split_for(0, rows, row_grain, ~(uintptr_t)body, run_band, &loop);
  if (rows > 0 && columns > 0) filch_split_run(&split);
}
