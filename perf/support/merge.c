#include "perf/support/merge.h"

void serial_merge(key_run left, key_run right, uint32_t *merged) {
  size_t i = 0;
  size_t j = 0;
  while (i < left.count && j < right.count) {
    /* Without a branch, which random keys would mispredict half of the time. */
    const bool right_is_less = right.keys[j] < left.keys[i];
    *merged++ = right_is_less ? right.keys[j] : left.keys[i];
    i += !right_is_less;
    j += right_is_less;
  }
  while (i < left.count) *merged++ = left.keys[i++];
  while (j < right.count) *merged++ = right.keys[j++];
}

size_t count_below(key_run run, uint32_t key) {
  size_t low = 0;
  for (size_t high = run.count; low < high;) {
    const size_t middle = low + (high - low) / 2;
    if (run.keys[middle] < key) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

void serial_merge_sort(uint32_t *keys, uint32_t *spare, size_t count, bool into_spare) {
  if (count == 1) {
    *spare = *keys;
    return;
  }
  const size_t half = count / 2;
  serial_merge_sort(keys, spare, half, !into_spare);
  serial_merge_sort(keys + half, spare + half, count - half, !into_spare);
  const uint32_t *const halves = into_spare ? keys : spare;
  serial_merge((key_run){halves, half}, (key_run){halves + half, count - half}, into_spare ? spare : keys);
}
