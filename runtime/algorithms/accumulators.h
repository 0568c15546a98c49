/* Memory for the accumulators of reduce and scan, and how many chunks their size allows. */
#ifndef FILCH_ALGORITHMS_ACCUMULATORS_H
#define FILCH_ALGORITHMS_ACCUMULATORS_H

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "deque/deque.h"

enum {
  /* A range is cut into at least this many chunks, since its indices may be heavy. With 32, the simulated reduce and
   * scan of 1,000 heavy indices stop scaling at 32 cores. More would slow a reduce of cheap indices by 5 ns each. */
  FILCH_FEWEST_CHUNKS = 128,
  /* Each chunk costs a copy and a merge of the accumulator. So large accumulators get fewer chunks: as many as take
   * these bytes together, but no fewer than the next. */
  FILCH_ACCUMULATOR_BYTES = 256 * 1024,
  FILCH_FEWEST_LARGE_CHUNKS = 32
};

static inline size_t filch_divide_up(size_t dividend, size_t divisor) { return (dividend - 1) / divisor + 1; }

static inline size_t filch_clamp(size_t value, size_t least, size_t most) {
  if (value > most) return most;
  return value < least ? least : value;
}

static inline size_t filch_fewest_chunks(size_t size) {
  if (size <= FILCH_ACCUMULATOR_BYTES / FILCH_FEWEST_CHUNKS) return FILCH_FEWEST_CHUNKS;
  return filch_clamp(FILCH_ACCUMULATOR_BYTES / size, FILCH_FEWEST_LARGE_CHUNKS, FILCH_FEWEST_CHUNKS);
}

/* An array on cache lines of its own, aligned for any type of that size up to a page. Null if there is no memory. */
static inline char *filch_allocate_accumulators(size_t count, size_t size) {
  const size_t page = 4096;
  const size_t lowest_bit = (size | page) & ~((size | page) - 1);
  const size_t alignment = lowest_bit > FILCH_CACHE_LINE ? lowest_bit : FILCH_CACHE_LINE;
  size_t bytes = 0;
  if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX) return NULL;
  return aligned_alloc(alignment, (bytes / alignment + 1) * alignment);
}

/* The common sizes are spelt out, since a call of memcpy would be a large part of what a short chunk costs. */
static inline void filch_copy_accumulator(void *to, const void *from, size_t size) {
  if (size == 8) {
    memcpy(to, from, 8);
  } else if (size == 4) {
    memcpy(to, from, 4);
  } else {
    memcpy(to, from, size);
  }
}

#endif
