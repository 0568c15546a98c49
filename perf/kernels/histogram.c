/* Counts eight million random keys into 64-bit bins, over and over. The size is the number of bins. */
#include <string.h>

#include "count_keys.h"
#include "perf/host/check.h"
#include "perf/host/kernel.h"
#include "perf/host/timing.h"

enum { KEYS = 8 * 1024 * 1024 };

static histogram input;
static uint64_t *expected, *counted;

static void prepare(const kernel_job *job) {
  uint32_t *const keys = checked_calloc(KEYS, sizeof *keys);
  expected = checked_calloc(job->size, sizeof *expected);
  counted = checked_calloc(job->size, sizeof *counted);
  uint64_t random = 1;
  for (size_t i = 0; i < KEYS; i++) {
    random = random * UINT64_C(6364136223846793005) + 1;
    keys[i] = (uint32_t)((random >> 32) % job->size);
    expected[keys[i]]++;
  }
  input = (histogram){keys, KEYS, job->size, *(const bool *)job->variant};
}

static void call(void *bins) {
  memset(bins, 0, input.bin_count * sizeof *counted);
  count_keys(input, bins);
}

static double ms_per_call(const kernel_job *job) {
  const double ns = time_repeated(call, counted);
  for (size_t i = 0; i < job->size; i++) check_equal("a bin", counted[i], expected[i]);
  return to_ms(ns);
}

REGISTER_KERNELS {
  static const bool any_order = false;
  static const bool fixed_order = true;
  register_kernel("histogram", prepare, ms_per_call, &any_order);
  register_kernel("histogram-reduce", prepare, ms_per_call, &fixed_order);
}
