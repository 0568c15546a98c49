/* Memory for the accumulators of reduce, accumulate and scan, and how many chunks their size allows. */
#ifndef FILCH_ALGORITHMS_ACCUMULATORS_H
#define FILCH_ALGORITHMS_ACCUMULATORS_H

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "deque/deque.h"
#include "runtime/algorithms/tuning.h"

static inline size_t filch_divide_up(size_t dividend, size_t divisor) { return (dividend - 1) / divisor + 1; }

static inline size_t filch_clamp(size_t value, size_t least, size_t most) {
  if (value > most) return most;
  return value < least ? least : value;
}

/* How many chunks even a short range can afford, when each costs a copy and a merge of the accumulator. */
static inline size_t filch_affordable_chunks(size_t size, size_t most) {
  if (size <= FILCH_ACCUMULATOR_BYTES / most) return most;
  return filch_clamp(FILCH_ACCUMULATOR_BYTES / size, FILCH_FEWEST_CHUNKS, most);
}

/* Whole cache lines, and enough for any type of that size, up to a page. */
static inline size_t filch_accumulator_alignment(size_t size) {
  const size_t page = 4096;
  const size_t lowest_bit = (size | page) & ~((size | page) - 1);
  return lowest_bit > FILCH_CACHE_LINE ? lowest_bit : FILCH_CACHE_LINE;
}

/* An aligned array on cache lines of its own. Null if there is no memory. */
static inline char *filch_allocate_accumulators(size_t count, size_t size) {
  const size_t alignment = filch_accumulator_alignment(size);
  size_t bytes = 0;
  if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX) return NULL;
  return aligned_alloc(alignment, (bytes / alignment + 1) * alignment);
}

/* The common sizes are spelt out, since a call of memcpy would be a large part of what a short chunk costs. */
static inline void filch_copy_accumulator(void *to, const void *from, size_t size) {
  if (FILCH_DETAIL_LIKELY(size == 8)) {
    memcpy(to, from, 8);
  } else if (size == 4) {
    memcpy(to, from, 4);
  } else {
    memcpy(to, from, size);
  }
}

/* ---- Identities. Most large ones are one value throughout, so a copy of their first bytes stands for the whole. ----
 */

enum { FILCH_PATTERN_BYTES = 256 };

/* How many bytes of the identity must be kept: it is those bytes, over and over. */
static inline size_t filch_identity_period(const char *identity, size_t size) {
  const bool repeats =
      size > FILCH_PATTERN_BYTES && memcmp(identity, identity + FILCH_PATTERN_BYTES, size - FILCH_PATTERN_BYTES) == 0;
  return repeats ? FILCH_PATTERN_BYTES : size;
}

static inline void filch_fill_with_identity(char *accumulator, size_t size, const void *identity, size_t period) {
  for (; size > period; size -= period, accumulator += period) memcpy(accumulator, identity, period);
  filch_copy_accumulator(accumulator, identity, size);
}

#endif
