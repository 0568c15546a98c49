#ifndef FILCH_PERF_SUPPORT_ALIGNED_ARRAY_H
#define FILCH_PERF_SUPPORT_ALIGNED_ARRAY_H

#include <string.h>

#include "perf/host/check.h"

/* Zeros, on cache lines of their own, so that a contender's earlier allocations do not decide a comparison. */
static inline void *aligned_array(size_t count, size_t size) {
  enum { LINE_BYTES = 64 };
  const size_t bytes = (count * size / LINE_BYTES + 1) * LINE_BYTES;
  void *const memory = aligned_alloc(LINE_BYTES, bytes);
  if (memory == NULL) err(EXIT_FAILURE, "cannot allocate %zu bytes", bytes);
  return memset(memory, 0, bytes);
}

#endif
