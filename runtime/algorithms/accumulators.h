#ifndef FILCH_ALGORITHMS_ACCUMULATORS_H
#define FILCH_ALGORITHMS_ACCUMULATORS_H

#include <stddef.h>
#include <stdlib.h>

#include "deque/deque.h"

/* An array on cache lines of its own, aligned for any type of that size up to a page. Null if there is no memory. */
static inline char *filch_allocate_accumulators(size_t count, size_t size) {
  const size_t page = 4096;
  const size_t lowest_bit = (size | page) & ~((size | page) - 1);
  const size_t alignment = lowest_bit > FILCH_CACHE_LINE ? lowest_bit : FILCH_CACHE_LINE;
  size_t bytes = 0;
  if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX) return NULL;
  return aligned_alloc(alignment, (bytes / alignment + 1) * alignment);
}

#endif
