/* Chooses a reduction's chunks, and gives the splitter its accumulators. */
#include <filch/reduce.h>

#include "runtime/algorithms/accumulators.h"
#include "runtime/algorithms/split.h"

enum { LINE_BYTES = 64, STACK_BYTES = 576 };

/* Nothing here may depend on timing or on the workers, or results would not repeat. */
static void choose_chunks(filch_split *split, size_t size) {
  const size_t length = split->end - split->begin;
  const size_t shortest = filch_divide_up(length, FILCH_REDUCE_CHUNKS);
  const size_t affordable = filch_affordable_chunks(size, FILCH_REDUCE_CHUNKS);
  if (affordable == FILCH_REDUCE_CHUNKS) {
    split->chunking = FILCH_CHUNK_BY_POSITION;
    split->largest = shortest;
    split->taper_shift = length < FILCH_SLOW_TAPER_LENGTH ? 0 : 3;
  } else { /* Aims at one index for each byte that a chunk has to copy. */
    const size_t fewest = filch_clamp(FILCH_MOST_ACCUMULATOR_BYTES / size, 2, affordable);
    split->chunking = FILCH_CHUNK_BY_GRAIN;
    split->largest = filch_clamp(size, shortest, filch_divide_up(length, fewest));
  }
}

filch_status filch_parallel_reduce(size_t begin, size_t end, size_t grain, void *accumulator, size_t size,
                                   filch_fold fold, filch_merge merge, void *context) {
  if (accumulator == NULL || fold == NULL || merge == NULL) return FILCH_NULL_ARGUMENT;
  if (begin >= end) return FILCH_OK;
  filch_split split = {.begin = begin, .end = end, .largest = grain, .identity = (uintptr_t)fold, .context = context};
  if (grain == FILCH_AUTO_GRAIN) choose_chunks(&split, size);
  /* A copy of the identity comes first, and then a spare accumulator for each level of the tree. Thieves read the
   * identity for every chunk, so the spares, which this thread writes as often, start on a later cache line. */
  const size_t first_spare = size > 0 ? filch_divide_up(LINE_BYTES, size) : 0;
  const size_t count = first_spare + filch_split_height(&split, end - begin);
  _Alignas(LINE_BYTES) char on_stack[STACK_BYTES];
  const bool fits = size <= LINE_BYTES && count * size <= sizeof on_stack;
  char *const accumulators = fits ? on_stack : filch_allocate_accumulators(count, size);
  if (accumulators == NULL) return FILCH_NO_MEMORY;
  const size_t period = filch_identity_period(accumulator, size);
  filch_copy_accumulator(accumulators, accumulator, period);

  const filch_folding folding = {.fold = fold,
                                 .merge = merge,
                                 .size = size,
                                 .result = accumulator,
                                 .identity = accumulators,
                                 .period = period,
                                 .spares = accumulators + first_spare * size};
  split.folding = &folding;
  filch_split_run(&split);
  if (!fits) free(accumulators);
  return FILCH_OK;
}
