#include "perf/support/compare_keys.h"

#include <stdint.h>

int compare_keys(const void *left, const void *right, void *context) {
  (void)context;
  const uint64_t left_key = *(const uint64_t *)left;
  const uint64_t right_key = *(const uint64_t *)right;
  return (left_key > right_key) - (left_key < right_key);
}
