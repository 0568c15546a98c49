#include <stdlib.h>
#include <string.h>

#include "tests/algorithms/folds.h"
#include "tests/support/runtimes.h"

enum { LONGEST = 1 << 16 };

static affine prefixes[LONGEST];

static void write_affine(size_t begin, size_t end, void *accumulator, void *first) {
  for (size_t i = begin; i < end; i++) {
    fold_affine(i, i + 1, accumulator, NULL);
    prefixes[i - *(const size_t *)first] = *(const affine *)accumulator;
  }
}

static void check_random_ranges(void *unused) {
  (void)unused;
  unsigned seed = 3;
  for (int round = 0; round < 64; round++) {
    size_t begin = (size_t)rand_r(&seed);
    const size_t end = begin + (size_t)rand_r(&seed) % ((size_t)2 << round % 16);
    const size_t grain = round % 3 ? FILCH_AUTO_GRAIN : (size_t)rand_r(&seed) % 50;
    affine total = AFFINE_IDENTITY;
    memset(prefixes, 0, (end - begin) * sizeof *prefixes);
    cr_assert_eq(
        filch_parallel_scan(begin, end, grain, &total, sizeof total, fold_affine, merge_affine, write_affine, &begin),
        FILCH_OK);
    affine expected = AFFINE_IDENTITY;
    size_t wrong = 0;
    for (size_t i = begin; i < end; i++) {
      fold_affine(i, i + 1, &expected, NULL);
      wrong += memcmp(&expected, &prefixes[i - begin], sizeof expected) != 0;
    }
    cr_assert_eq(wrong, 0, "round %d", round);
    cr_assert(total.scale == expected.scale && total.shift == expected.shift);
  }
}

Test(scan, matches_the_serial_prefixes_and_total) { run_on_each_shape(1, check_random_ranges, NULL); }

static void write_floats(size_t begin, size_t end, void *sum, void *outputs) {
  for (size_t i = begin; i < end; i++) {
    fold_floats(i, i + 1, sum, NULL);
    ((float *)outputs)[i] = *(const float *)sum;
  }
}

static void scan_floats(void *outputs) {
  float sum = 0;
  cr_assert_eq(filch_parallel_scan(0, LONGEST, FILCH_AUTO_GRAIN, &sum, sizeof sum, fold_floats, merge_floats,
                                   write_floats, outputs),
               FILCH_OK);
}

static void check_same_bits(void *expected) {
  static float outputs[LONGEST];
  memset(outputs, 0, sizeof outputs);
  scan_floats(outputs);
  cr_assert_arr_eq(outputs, expected, sizeof outputs);
}

Test(scan, floats_are_bit_identical_across_worker_counts) {
  static float expected[LONGEST];
  run_on_workers(1, scan_floats, expected);
  run_on_each_shape(2, check_same_bits, expected);
}

static void check_block_lengths(void *unused) {
  (void)unused;
  static const struct {
    size_t length, longest_block;
  } cases[] = {{32, 1}, {256, 8}, {1000, 8}, {16384, 128}, {1 << 19, 1024}, {1 << 24, 1 << 14}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    size_t longest = 0;
    cr_assert_eq(filch_parallel_scan(0, cases[i].length, FILCH_AUTO_GRAIN, &longest, sizeof longest, fold_longest_chunk,
                                     merge_longest_chunk, fold_longest_chunk, NULL),
                 FILCH_OK);
    cr_assert(longest >= 1 && longest <= cases[i].longest_block, "%zu of %zu", longest, cases[i].length);
  }
}

Test(scan, the_automatic_grain_makes_the_documented_blocks) { run_on_workers(2, check_block_lengths, NULL); }

Test(scan, refuses_null_arguments) {
  float sum = 0;
  cr_assert_eq(filch_parallel_scan(0, 9, 0, &sum, 4, fold_floats, merge_floats, NULL, NULL), FILCH_NULL_ARGUMENT);
  cr_assert_eq(filch_parallel_scan(0, 9, 0, NULL, 4, fold_floats, merge_floats, fold_floats, NULL),
               FILCH_NULL_ARGUMENT);
}
