#include <filch/reduce.h>
#include <string.h>

#include "runtime/algorithms/accumulators.h"
#include "runtime/algorithms/split.h"

enum {
  SMALL_ACCUMULATOR = 512, /* Above this, copying and merging is most of what a chunk costs. */
  LONG_RANGE = 16384,      /* From here on, a few dozen more chunks go unnoticed. */
  STACK_BYTES = 512
};

static size_t clamp(size_t value, size_t least, size_t most) {
  if (value > most) return most;
  return value < least ? least : value;
}

/* Nothing here may depend on timing or on the workers, or results would not repeat. */
static void choose_chunks(filch_split *split, size_t size) {
  const size_t length = split->end - split->begin;
  if (size > SMALL_ACCUMULATOR) {
    split->chunking = FILCH_CHUNK_BY_GRAIN;
    split->largest = clamp(size, length / 256 + 1, (length - 1) / 32 + 1);
  } else {
    split->chunking = FILCH_CHUNK_BY_POSITION;
    split->largest = clamp(length / 512, 256, length / (length < 256 ? 4 : 16) + 1);
    split->taper_shift = length < LONG_RANGE ? 0 : 3;
  }
}

filch_status filch_parallel_reduce(size_t begin, size_t end, size_t grain, void *accumulator, size_t size,
                                   filch_fold fold, filch_merge merge, void *context) {
  if (accumulator == NULL || fold == NULL || merge == NULL) return FILCH_NULL_ARGUMENT;
  if (begin >= end) return FILCH_OK;
  filch_split split = {.begin = begin, .end = end, .largest = grain, .identity = (uintptr_t)fold, .context = context};
  if (grain == FILCH_AUTO_GRAIN) choose_chunks(&split, size);
  const size_t count = 1 + filch_split_height(&split, end - begin);
  _Alignas(64) char on_stack[STACK_BYTES];
  const bool fits = size <= 64 && count * size <= sizeof on_stack;
  char *const accumulators = fits ? on_stack : filch_allocate_accumulators(count, size);
  if (accumulators == NULL) return FILCH_NO_MEMORY;
  memcpy(accumulators, accumulator, size);

  const filch_folding folding = {.fold = fold,
                                 .merge = merge,
                                 .size = size,
                                 .result = accumulator,
                                 .identity = accumulators,
                                 .spares = accumulators + size};
  split.folding = &folding;
  filch_split_run(&split);
  if (!fits) free(accumulators);
  return FILCH_OK;
}
