/* A merge sort with two named thresholds, which docs/tuning.md tunes. */
#include <filch/filch.h>
#include <stdio.h>
#include <stdlib.h>

#include "examples/support/command.h"
#include "examples/support/comparison.h"

static size_t sort_cutoff, merge_cutoff;

typedef struct run {
  const uint32_t *keys;
  size_t count;
} run;

static void merge_serial(run left, run right, uint32_t *out) {
  size_t i = 0;
  size_t j = 0;
  while (i < left.count && j < right.count) {
    const bool takes_right = right.keys[j] < left.keys[i];
    *out++ = takes_right ? right.keys[j] : left.keys[i];
    j += takes_right;
    i += !takes_right;
  }
  while (i < left.count) *out++ = left.keys[i++];
  while (j < right.count) *out++ = right.keys[j++];
}

static size_t count_below(run sorted, uint32_t key) {
  size_t low = 0;
  for (size_t high = sorted.count; low < high;) {
    const size_t middle = low + (high - low) / 2;
    if (sorted.keys[middle] < key) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

static void merge(run left, run right, uint32_t *out);
FILCH_VOID_TASK(merge, run, run, uint32_t *);

/* Cuts the longer run in the middle, and the other where that key would go. */
static void merge(run left, run right, uint32_t *out) {
  if (left.count < right.count) {
    merge(right, left, out);
  } else if (left.count + right.count <= merge_cutoff || left.count < 2) {
    merge_serial(left, right, out);
  } else {
    const size_t half = left.count / 2;
    const size_t below = count_below(right, left.keys[half]);
    filch_task(merge) low;
    filch_spawn(merge, &low, (run){left.keys, half}, (run){right.keys, below}, out);
    merge((run){left.keys + half, left.count - half}, (run){right.keys + below, right.count - below},
          out + half + below);
    filch_sync(merge, &low);
  }
}

static void sort(uint32_t *copy, uint32_t *out, size_t count);
FILCH_VOID_TASK(sort, uint32_t *, uint32_t *, size_t);

/* Both arrays start with the same keys. */
static void sort(uint32_t *copy, uint32_t *out, size_t count) {
  if (count < 2) return;
  const size_t half = count / 2;
  filch_task(sort) left;
  filch_spawn_if(count > sort_cutoff, sort, &left, out, copy, half);
  sort(out + half, copy + half, count - half);
  filch_sync(sort, &left);
  merge((run){copy, half}, (run){copy + half, count - half}, out);
}

int main(int argc, char **argv) {
  number_argument arguments[] = {{"N", 0, 1000000000, 2000000}};
  parse_numbers(argc, argv, arguments, 1);
  const size_t count = arguments[0].value;
  sort_cutoff = filch_threshold("sort_cutoff", 256);
  merge_cutoff = filch_threshold("merge_cutoff", 256);

  uint32_t *const keys = resize_array(NULL, count, sizeof *keys);
  uint32_t *const copy = resize_array(NULL, count, sizeof *copy);
  uint64_t state = 1;
  uint64_t checksum = 0;
  for (size_t i = 0; i < count; i++) {
    state = state * UINT64_C(6364136223846793005) + 1;
    checksum += keys[i] = copy[i] = (uint32_t)(state >> 32);
  }

  stopwatch watch = stopwatch_start();
  (void)filch_profile_start(NULL); /* FILCH_PROFILE then covers the sort alone. */
  sort(copy, keys, count);
  (void)filch_profile_stop();
  const timed_run sorting = stopwatch_lap(&watch, 0);

  for (size_t i = 0; i < count; i++) {
    if (i > 0 && keys[i - 1] > keys[i]) fail("key %zu is out of order", i);
    checksum -= keys[i];
  }
  if (checksum != 0) fail("the sorted keys are not the original ones");
  printf("sorting %zu keys took %.2f ms\n", count, sorting.seconds * 1e3);
  finish_output();
  free(keys);
  free(copy);
}
