#include <stdatomic.h>

#include "tests/sort/expect_sorted.h"

static void check_each_size(void *unused) {
  (void)unused;
  static const size_t sizes[] = {1, 2, 3, 4, 7, 8, 12, 16, 24, 32, 40, 128, 129, 1000};
  for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
    for (pattern shape = 0; shape < PATTERN_COUNT; shape++) {
      expect_sorted((size_t)scramble(i * PATTERN_COUNT + shape + filch_worker_count()) % 3000, sizes[i], shape,
                    compare_keys);
    }
  }
}

Test(order, every_element_size_is_sorted_stably) { run_on_each_shape(1, check_each_size, NULL); }

static void check_each_length(void *unused) {
  (void)unused;
  for (size_t count = 0; count <= 140; count++) {
    for (pattern shape = 0; shape < PATTERN_COUNT; shape++) {
      expect_sorted(count, 8, shape, compare_keys);
      expect_sorted(count, count + 1, shape, compare_keys);
    }
  }
}

Test(order, so_is_every_short_length) {
  run_on_workers(1, check_each_length, NULL);
  run_on_workers(3, check_each_length, NULL);
}

static void check_long_arrays(void *unused) {
  (void)unused;
  for (pattern shape = 0; shape < PATTERN_COUNT; shape++) expect_sorted(65536 + shape - 1, 8, shape, compare_keys);
}

Test(order, so_are_long_arrays) { run_on_each_shape(1, check_long_arrays, NULL); }

static atomic_size_t comparisons;

static int count_comparison(const void *left, const void *right, void *context) {
  atomic_fetch_add_explicit(&comparisons, 1, memory_order_relaxed);
  return compare_keys(left, right, context);
}

static void check_comparisons(void *unused) {
  (void)unused;
  enum { BITS = 15, COUNT = 1 << BITS };
  comparisons = 0;
  expect_sorted(COUNT, 8, ASCENDING, count_comparison);
  cr_assert_eq(comparisons, COUNT - 1);
  comparisons = 0;
  expect_sorted(COUNT, 8, SMALLEST_LAST, count_comparison);
  cr_assert_lt(comparisons, (size_t)8 * COUNT);
  comparisons = 0;
  expect_sorted(COUNT, 8, RANDOM, count_comparison);
  cr_assert_lt(comparisons, (size_t)(BITS + 1) * COUNT);
}

Test(order, sorted_input_takes_one_pass_and_random_input_n_log_n) { run_on_workers(2, check_comparisons, NULL); }

static void sort_few_keys(void *count) { expect_sorted(*(size_t *)count, 8, FEW_KEYS, count_comparison); }

Test(order, few_distinct_keys_take_few_comparisons) {
  enum { COUNT = 1 << 16 };
  run_on_workers(2, sort_few_keys, &(size_t){COUNT});
  cr_assert_lt(comparisons, (size_t)5 * COUNT); /* It is 14 each without buckets, and 7 without streaks. */
}

static atomic_size_t misaligned;

static int check_alignment(const void *left, const void *right, void *size) {
  misaligned += ((uintptr_t)left | (uintptr_t)right) % *(const size_t *)size != 0;
  return memcmp(left, right, 1);
}

Test(order, copies_are_as_aligned_as_the_elements) {
  static _Alignas(256) unsigned char bytes[256 * 100];
  for (size_t size = 16; size <= 256; size *= 2) {
    for (size_t count = 4; count <= 100; count *= 5) {
      for (size_t i = 0; i < count; i++) bytes[i * size] = (unsigned char)(count - i);
      cr_assert_eq(filch_parallel_sort(bytes, count, size, check_alignment, &size), FILCH_OK);
    }
  }
  cr_assert_eq(misaligned, 0);
}
