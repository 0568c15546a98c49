/* Chooses a reduction's chunks, and gives the splitter its accumulators. */
#include <filch/reduce.h>

#include "runtime/algorithms/accumulators.h"
#include "runtime/algorithms/split.h"

enum {
  SMALL_ACCUMULATOR = 512, /* Above this many bytes, copying and merging is most of what a chunk costs. */
  AMPLE_CHUNK = 256,       /* This many indices hide a chunk's cost, so longer ranges get more chunks, */
  MOST_CHUNKS = 512,       /* up to this many, */
  MOST_LARGE_CHUNKS = 256, /* or this many with a large accumulator. */
  LONG_RANGE = 16384,      /* From this length on, chunks grow slowly at the start, which adds a few dozen. */
  STACK_BYTES = 512
};

/* Nothing here may depend on timing or on the workers, or results would not repeat. */
static void choose_chunks(filch_split *split, size_t size) {
  const size_t length = split->end - split->begin;
  const size_t longest = filch_divide_up(length, filch_fewest_chunks(size));
  if (size > SMALL_ACCUMULATOR) { /* Aims at one index for each byte that the chunk will copy. */
    split->chunking = FILCH_CHUNK_BY_GRAIN;
    split->largest = filch_clamp(size, filch_divide_up(length, MOST_LARGE_CHUNKS), longest);
  } else {
    split->chunking = FILCH_CHUNK_BY_POSITION;
    split->largest = filch_clamp(AMPLE_CHUNK, filch_divide_up(length, MOST_CHUNKS), longest);
    split->taper_shift = length < LONG_RANGE ? 0 : 3;
  }
}

filch_status filch_parallel_reduce(size_t begin, size_t end, size_t grain, void *accumulator, size_t size,
                                   filch_fold fold, filch_merge merge, void *context) {
  if (accumulator == NULL || fold == NULL || merge == NULL) return FILCH_NULL_ARGUMENT;
  if (begin >= end) return FILCH_OK;
  filch_split split = {.begin = begin, .end = end, .largest = grain, .identity = (uintptr_t)fold, .context = context};
  if (grain == FILCH_AUTO_GRAIN) choose_chunks(&split, size);
  /* A copy of the identity, and a spare accumulator for each level of the tree. */
  const size_t count = 1 + filch_split_height(&split, end - begin);
  _Alignas(64) char on_stack[STACK_BYTES];
  const bool fits = size <= 64 && count * size <= sizeof on_stack;
  char *const accumulators = fits ? on_stack : filch_allocate_accumulators(count, size);
  if (accumulators == NULL) return FILCH_NO_MEMORY;
  filch_copy_accumulator(accumulators, accumulator, size);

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
