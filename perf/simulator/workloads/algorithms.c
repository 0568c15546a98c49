/* Reduce, accumulate, scan, search and sort, over `count` items in all. */
#include <stdlib.h>

#include "perf/simulator/workloads/workload.h"

static void count_items(size_t begin, size_t end, void *total, void *ns) {
  sim_work((int64_t)((end - begin) * (uintptr_t)ns));
  *(size_t *)total += end - begin;
}

static void add(void *left, void *right, void *unused) {
  (void)unused;
  *(size_t *)left += *(const size_t *)right;
}

static double reduce(void) {
  size_t total = 0;
  const filch_status status = filch_parallel_reduce(0, (size_t)given.count, (size_t)given.grain, &total, sizeof total,
                                                    count_items, add, (void *)given.ns);
  require(status == FILCH_OK && total == (size_t)given.count, "the reduction's total");
  return ideal_time((double)(given.count * given.ns), (double)given.ns);
}

static double accumulate(void) {
  size_t total = 0;
  const filch_status status = filch_parallel_accumulate(0, (size_t)given.count, (size_t)given.grain, &total,
                                                        sizeof total, count_items, add, (void *)given.ns);
  require(status == FILCH_OK && total == (size_t)given.count, "the accumulation's total");
  return ideal_time((double)(given.count * given.ns), (double)given.ns);
}

static int is_match(size_t index, void *unused) {
  (void)unused;
  sim_work(given.ns);
  return index == (size_t)given.count;
}

/* The items lie before the match, and are the first tenth of the range. */
static double search(void) {
  const size_t count = (size_t)given.count;
  size_t found = 0;
  const filch_status status = filch_parallel_try(0, 10 * count, (size_t)given.grain, is_match, NULL, &found, NULL);
  require(status == FILCH_FAILED && found == count, "the search's match");
  return ideal_time((double)(given.count * given.ns), (double)given.ns);
}

/* The ideal allows for both passes. */
static double scan(void) {
  size_t total = 0;
  const filch_status status = filch_parallel_scan(0, (size_t)given.count, (size_t)given.grain, &total, sizeof total,
                                                  count_items, add, count_items, (void *)given.ns);
  require(status == FILCH_OK && total == (size_t)given.count, "the scan's total");
  return ideal_time(2 * (double)(given.count * given.ns), (double)given.ns);
}

static int compare_keys(const void *left, const void *right, void *ns) {
  const uint64_t a = *(const uint64_t *)left;
  const uint64_t b = *(const uint64_t *)right;
  sim_work((int64_t)ns);
  return (a > b) - (a < b);
}

/* These two are not part of the sort, so they take no virtual time. */
__attribute__((no_sanitize_thread)) static void fill_at_random(uint64_t *keys, size_t count, size_t words) {
  uint64_t state = 1;
  for (size_t i = 0; i < count; i++)
    keys[i * words] = state = state * UINT64_C(6364136223846793005) + 1442695040888963407U;
}

__attribute__((no_sanitize_thread)) static bool is_sorted(const uint64_t *keys, size_t count, size_t words) {
  size_t sorted = 1;
  while (sorted < count && keys[(sorted - 1) * words] <= keys[sorted * words]) sorted++;
  return sorted == count;
}

/* A comparison takes `ns`. The ideal shares out a serial merge sort's comparisons. */
static double sort_elements_of(size_t words) {
  const size_t count = (size_t)given.count;
  uint64_t *const keys = malloc(count * words * sizeof *keys);
  require(keys != NULL, "memory for the keys");
  fill_at_random(keys, count, words);
  const filch_status status = filch_parallel_sort(keys, count, words * sizeof *keys, compare_keys, (void *)given.ns);
  require(status == FILCH_OK && is_sorted(keys, count, words), "the keys' order");
  free(keys);
  const double comparisons = (double)count * __builtin_fmax(__builtin_log2((double)count) - 1.25, 1);
  return ideal_time(comparisons * (double)given.ns, (double)given.ns);
}

static double sort(void) { return sort_elements_of(1); }

static double sort_records(void) { return sort_elements_of(32); }

const workload algorithm_workloads[] = {{"reduce", IN_A_RUNTIME, reduce, NULL},
                                        {"accumulate", IN_A_RUNTIME, accumulate, NULL},
                                        {"search", IN_A_RUNTIME, search, NULL},
                                        {"scan", IN_A_RUNTIME, scan, NULL},
                                        {"sort", IN_A_RUNTIME, sort, NULL},
                                        {"sort-records", IN_A_RUNTIME, sort_records, NULL},
                                        {0}};
