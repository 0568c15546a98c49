/* OpenMP's array reduction. It promises no order of merges. */
#ifndef FILCH_PERF_CONTENDERS_OPENMP_COUNT_KEYS_H
#define FILCH_PERF_CONTENDERS_OPENMP_COUNT_KEYS_H

#include "perf/support/histogram.h"

static inline void count_keys(histogram job, uint64_t *bins) {
  const uint32_t *const keys = job.keys;
  const size_t key_count = job.key_count;
  const size_t bin_count = job.bin_count;
#pragma omp parallel for reduction(+ : bins[:bin_count])
  for (size_t i = 0; i < key_count; i++) bins[keys[i]]++;
}

#endif
