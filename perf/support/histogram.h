/* What the histogram kernel asks of a contender. Each has count_keys() in a count_keys.h of its own. */
#ifndef FILCH_PERF_SUPPORT_HISTOGRAM_H
#define FILCH_PERF_SUPPORT_HISTOGRAM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct histogram {
  const uint32_t *keys; /* Each is the number of a bin. */
  size_t key_count, bin_count;
  bool has_fixed_order; /* The merges must form the same tree on every run. */
} histogram;

#endif
