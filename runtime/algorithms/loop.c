#include <filch/loop.h>

#include "runtime/algorithms/split.h"
#include "runtime/platform/lock.h"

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

/* On a cache line of its own, since every index reads it. */
typedef struct failing_loop {
  _Alignas(64) _Atomic size_t lowest_failure; /* Only falls. Written under the lock, with the error. */
  int error;
  filch_lock lock;
  filch_try_body body;
  void *context;
} failing_loop;

static void record_failure(failing_loop *loop, size_t index, int error) {
  filch_lock_acquire(&loop->lock);
  if (index < atomic_load_explicit(&loop->lowest_failure, memory_order_relaxed)) {
    atomic_store_explicit(&loop->lowest_failure, index, memory_order_relaxed);
    loop->error = error;
  }
  filch_lock_release(&loop->lock);
}

static void try_chunk(size_t begin, size_t end, void *context) {
  failing_loop *const loop = context;
  for (size_t i = begin; i < end && i < atomic_load_explicit(&loop->lowest_failure, memory_order_relaxed); i++) {
    const int error = loop->body(i, loop->context);
    if (error != 0) record_failure(loop, i, error);
  }
}

filch_status filch_parallel_try(size_t begin, size_t end, size_t grain, filch_try_body body, void *context,
                                size_t *index, int *error) {
  if (body == NULL) return FILCH_NULL_ARGUMENT;
  failing_loop loop = {.lowest_failure = end, .body = body, .context = context};
  if (begin < end) {
    filch_split split = filch_split_for(begin, end, grain, (uintptr_t)body, try_chunk, &loop);
    split.stop = &loop.lowest_failure;
    filch_split_run(&split);
  }
  if (index != NULL) *index = atomic_load_explicit(&loop.lowest_failure, memory_order_relaxed);
  if (error != NULL) *error = loop.error;
  return loop.error != 0 ? FILCH_FAILED : FILCH_OK;
}
