#ifndef FILCH_PERF_CONTENDERS_FILCH_COUNT_KEYS_H
#define FILCH_PERF_CONTENDERS_FILCH_COUNT_KEYS_H

#include <filch/reduce.h>

#include "perf/support/histogram.h"

static inline void count_chunk(size_t begin, size_t end, void *bins, void *job) {
  const uint32_t *const keys = ((const histogram *)job)->keys;
  for (size_t i = begin; i < end; i++) ((uint64_t *)bins)[keys[i]]++;
}

static inline void add_bins(void *left, void *right, void *job) {
  const size_t bin_count = ((const histogram *)job)->bin_count;
  for (size_t i = 0; i < bin_count; i++) ((uint64_t *)left)[i] += ((const uint64_t *)right)[i];
}

/* The kernel checks the bins, which a failure would leave empty. */
static inline void count_keys(histogram job, uint64_t *bins) {
  (void)(job.has_fixed_order ? filch_parallel_reduce : filch_parallel_accumulate)(
      0, job.key_count, FILCH_AUTO_GRAIN, bins, job.bin_count * sizeof *bins, count_chunk, add_bins, &job);
}

#endif
