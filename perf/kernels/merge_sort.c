/* Merge sort of random 32-bit keys, with parallel merges. The size is the number of keys. The threshold is the most
 * keys that are sorted or merged serially. */
#include "adapter.h"
#include "perf/host/check.h"
#include "perf/host/fork_join.h"
#include "perf/host/kernel.h"
#include "perf/host/timing.h"
#include "perf/support/merge.h"

/* Splitting a merge takes a search, so splitting down to single keys would be a different and slower algorithm. */
enum { LEAST_SPLIT_MERGE = 4096 };

static uint32_t *all_keys;
static uint32_t *all_spare;
static size_t threshold;

/* Both tasks give the number of keys that they placed. */
static size_t merge(key_run left, key_run right, uint32_t *merged);
TASK(size_t, merge, key_run, key_run, uint32_t *);
static size_t sort(uint32_t *keys, uint32_t *spare, size_t count, bool into_spare);
TASK(size_t, sort, uint32_t *, uint32_t *, size_t, bool);

static size_t merge(key_run left, key_run right, uint32_t *merged) {
  const size_t count = left.count + right.count;
  if (count < LEAST_SPLIT_MERGE || count <= threshold) {
    serial_merge(left, right, merged);
    return count;
  }
  if (left.count < right.count) return merge(right, left, merged);
  const key_run low_left = {left.keys, left.count / 2};
  const key_run high_left = {left.keys + low_left.count, left.count - low_left.count};
  const key_run low_right = {right.keys, count_below(right, high_left.keys[0])};
  const key_run high_right = {right.keys + low_right.count, right.count - low_right.count};
  uint32_t *const high_merged = merged + low_left.count + low_right.count;
  FORK_JOIN(size_t, merge, high, (high_left, high_right, high_merged), low, (low_left, low_right, merged));
  return low + high;
}

static size_t sort(uint32_t *keys, uint32_t *spare, size_t count, bool into_spare) {
  if (count == 1 || count <= threshold) {
    serial_merge_sort(keys, spare, count, into_spare);
    return count;
  }
  const size_t half = count / 2;
  FORK_JOIN(size_t, sort, high, (keys + half, spare + half, count - half, !into_spare), low,
            (keys, spare, half, !into_spare));
  check_equal("the number of keys sorted", low + high, count);
  const uint32_t *const halves = into_spare ? keys : spare;
  const key_run left = {halves, half};
  const key_run right = {halves + half, count - half};
  return merge(left, right, into_spare ? spare : keys);
}

static void prepare(const kernel_job *job) {
  all_keys = (uint32_t *)checked_calloc(job->size, sizeof *all_keys);
  all_spare = (uint32_t *)checked_calloc(job->size, sizeof *all_spare);
}

static void sort_all(void *context) {
  const size_t count = *(const size_t *)context;
  check_equal("the number of keys merged", sort(all_keys, all_spare, count, false), count);
}

/* The same for any order of the same keys. */
static uint64_t fingerprint(size_t count) {
  uint64_t sum = 0;
  for (size_t i = 0; i < count; i++) sum += (uint64_t)all_keys[i] * all_keys[i];
  return sum;
}

static double ns_per_key(const kernel_job *job) {
  size_t count = job->size;
  threshold = job->threshold;
  uint64_t random = 1;
  for (size_t i = 0; i < count; i++) {
    random = random * UINT64_C(6364136223846793005) + 1;
    all_keys[i] = (uint32_t)(random >> 32);
    all_spare[i] = 0;
  }
  const uint64_t before = fingerprint(count);
  const uint64_t start = wall_ns();
  run_tasks(sort_all, &count);
  const uint64_t elapsed = wall_ns() - start;

  for (size_t i = 1; i < count; i++) check_equal("a descent between keys", all_keys[i - 1] > all_keys[i] ? 1 : 0, 0);
  check_equal("the keys' fingerprint", fingerprint(count), before);
  return (double)elapsed / (double)count;
}

REGISTER_KERNELS { register_kernel("merge-sort", prepare, ns_per_key, NULL); }
