/** @file
 * Parallel loops. They nest freely with each other and with tasks. Empty and reversed ranges do nothing.
 */
#ifndef FILCH_LOOP_H
#define FILCH_LOOP_H

#include <filch/detail/serial.h>

FILCH_DETAIL_BEGIN_C

/** In place of a grain: let the runtime choose the chunks. */
#define FILCH_AUTO_GRAIN 0

/** Handles the indices from `begin` up to but not including `end`. */
typedef void (*filch_loop_body)(size_t begin, size_t end, void *context);

#ifndef FILCH_SERIAL
/** Calls the body on chunks that cover the range exactly once, in any order. With a grain, chunk k starts at
 * `begin + k * grain`, and only the last may be shorter. */
FILCH_DETAIL_API void filch_parallel_for(size_t begin, size_t end, size_t grain, filch_loop_body body, void *context);
#else
static inline void filch_parallel_for(size_t begin, size_t end, size_t grain, filch_loop_body body, void *context) {
  while (begin < end) {
    const size_t chunk_end = grain != FILCH_AUTO_GRAIN && grain < end - begin ? begin + grain : end;
    body(begin, chunk_end, context);
    begin = chunk_end;
  }
}
#endif

/** Handles a tile: the given rows of the given columns. */
typedef void (*filch_tile_body)(size_t row_begin, size_t row_end, size_t column_begin, size_t column_end,
                                void *context);

/** Covers `rows` by `columns` with tiles. Each dimension is cut as filch_parallel_for() cuts it with that grain. */
FILCH_DETAIL_API void filch_parallel_for_2d(size_t rows, size_t columns, size_t row_grain, size_t column_grain,
                                            filch_tile_body body, void *context);

/** Handles one index, and returns 0 or an error of the user's own. */
typedef int (*filch_try_body)(size_t index, void *context);

/** A loop that stops early. If the body fails, it returns FILCH_FAILED with the lowest failing index and its error, so
 * it also serves as find-first. Every lower index has then run, and higher ones may have. `index` and `error` may be
 * null; on FILCH_OK they are `end` and 0. */
FILCH_DETAIL_API filch_status filch_parallel_try(size_t begin, size_t end, size_t grain, filch_try_body body,
                                                 void *context, size_t *index, int *error);

#ifdef FILCH_SERIAL
#define filch_parallel_for_2d(...) FILCH_DETAIL_SERIALLY_VOID(filch_parallel_for_2d(__VA_ARGS__))
#define filch_parallel_try(...) FILCH_DETAIL_SERIALLY(filch_parallel_try(__VA_ARGS__))
#endif

FILCH_DETAIL_END_C

#endif
