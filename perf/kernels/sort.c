/* Sorts 64-bit keys through a comparator's pointer. The size is the number of keys. */
#include "adapter.h"
#include "perf/host/check.h"
#include "perf/host/kernel.h"
#include "perf/host/timing.h"
#include "perf/support/compare_keys.h"

static uint64_t *keys;

static void prepare(const kernel_job *job) { keys = (uint64_t *)checked_calloc(job->size, sizeof *keys); }

static double checked_sort_ms(size_t count) {
  uint64_t sum = 0;
  for (size_t i = 0; i < count; i++) sum += keys[i];
  const uint64_t start = wall_ns();
  sort_keys(keys, count, compare_keys);
  const uint64_t elapsed = wall_ns() - start;

  uint64_t descents = 0;
  for (size_t i = 1; i < count; i++) descents += keys[i - 1] > keys[i] ? 1 : 0;
  for (size_t i = 0; i < count; i++) sum -= keys[i];
  check_equal("the number of keys out of order", descents, 0);
  check_equal("the change in the keys' sum", sum, 0);
  return to_ms((double)elapsed);
}

/* The variant is how many low bits of a key are dropped. */
static double random_keys_ms(const kernel_job *job) {
  const uint32_t dropped_bits = *(const uint32_t *)job->variant;
  uint64_t random = 1;
  for (size_t i = 0; i < job->size; i++) {
    random = random * UINT64_C(6364136223846793005) + 1;
    keys[i] = random >> dropped_bits;
  }
  return checked_sort_ms(job->size);
}

static double sorted_keys_ms(const kernel_job *job) {
  for (size_t i = 0; i < job->size; i++) keys[i] = i;
  return checked_sort_ms(job->size);
}

REGISTER_KERNELS {
  static const uint32_t none = 0;
  static const uint32_t all_but_four = 60;
  register_kernel("sort-random", prepare, random_keys_ms, &none);
  register_kernel("sort-few-keys", prepare, random_keys_ms, &all_but_four);
  register_kernel("sort-sorted", prepare, sorted_keys_ms, NULL);
}
