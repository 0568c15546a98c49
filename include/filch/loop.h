/** @file
 * Parallel loops. They nest freely with each other and with tasks. Empty and reversed ranges do nothing.
 */
#ifndef FILCH_LOOP_H
#define FILCH_LOOP_H

#include <filch/detail/compiler.h>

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

FILCH_DETAIL_END_C

#endif
