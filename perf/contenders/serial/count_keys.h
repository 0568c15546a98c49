#ifndef FILCH_PERF_CONTENDERS_SERIAL_COUNT_KEYS_H
#define FILCH_PERF_CONTENDERS_SERIAL_COUNT_KEYS_H

#include "perf/support/histogram.h"

static inline void count_keys(histogram job, uint64_t *bins) {
  for (size_t i = 0; i < job.key_count; i++) bins[job.keys[i]]++;
}

#endif
