#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "tests/algorithms/folds.h"
#include "tests/support/latch.h"
#include "tests/support/runtimes.h"

static void check_random_ranges(void *unused) {
  (void)unused;
  unsigned seed = 2;
  for (int round = 0; round < 100; round++) {
    const size_t begin = (size_t)rand_r(&seed);
    const size_t end = begin + (size_t)rand_r(&seed) % ((size_t)2 << round % 17);
    const size_t grain = round % 2 ? FILCH_AUTO_GRAIN : (size_t)rand_r(&seed) % 300;
    affine expected = AFFINE_IDENTITY;
    fold_affine(begin, end, &expected, NULL);
    affine padded[300] = {AFFINE_IDENTITY};
    const size_t size = (1 + (size_t)rand_r(&seed) % (round % 3 ? 2 : 300)) * sizeof(affine);
    cr_assert_eq(filch_parallel_reduce(begin, end, grain, padded, size, fold_affine, merge_affine, NULL), FILCH_OK);
    cr_assert(padded[0].scale == expected.scale && padded[0].shift == expected.shift, "round %d", round);
  }
}

Test(reduce, matches_the_serial_fold_for_a_merge_that_does_not_commute) {
  run_on_each_shape(1, check_random_ranges, NULL);
}

enum { FLOATS = 300007 };

static void fold_floats_after_a_steal(size_t begin, size_t end, void *sum, void *last_has_run) {
  if (end == FLOATS) latch_open(last_has_run);
  if (begin == 0 && filch_worker_count() > 1) latch_wait(last_has_run);
  fold_floats(begin, end, sum, NULL);
}

static void check_same_bits(void *context) {
  float *first_sums = context;
  for (size_t run = 0; run < 6; run++) {
    float sum = 0;
    latch last_has_run = LATCH_CLOSED;
    cr_assert_eq(filch_parallel_reduce(0, FLOATS, run % 2 * 100, &sum, sizeof sum, fold_floats_after_a_steal,
                                       merge_floats, &last_has_run),
                 FILCH_OK);
    if (first_sums[run % 2] == 0) first_sums[run % 2] = sum;
    cr_assert(sum == first_sums[run % 2]);
  }
}

Test(reduce, floats_are_bit_identical_across_runs_and_worker_counts) {
  float sums[2] = {0, 0};
  run_on_each_shape(1, check_same_bits, sums);
  cr_assert(sums[0] != sums[1], "the data must be sensitive to how it is cut");
}

/* It owns memory, points into itself, and is over-aligned. */
typedef struct list {
  _Alignas(256) size_t *items;
  size_t count;
  const struct list *self;
} list;

static atomic_int live_arrays, misplaced_lists;

static void append(list *to, const size_t *items, size_t count) {
  if ((to->self != NULL && to->self != to) || (uintptr_t)to % 256 != 0) misplaced_lists++;
  to->self = to;
  if (to->items == NULL) live_arrays++;
  size_t *grown = realloc(to->items, (to->count + count) * sizeof *items);
  if (grown == NULL) abort();
  to->items = grown;
  memcpy(to->items + to->count, items, count * sizeof *items);
  to->count += count;
}

static void fold_list(size_t begin, size_t end, void *accumulator, void *last_has_run) {
  if (end == 3000) latch_open(last_has_run);
  if (begin == 0) latch_wait(last_has_run);
  for (size_t i = begin; i < end; i++) append(accumulator, &i, 1);
}

static void merge_list(void *left, void *right, void *context) {
  (void)context;
  list *consumed = right;
  if (consumed->self != consumed) misplaced_lists++;
  append(left, consumed->items, consumed->count);
  free(consumed->items);
  live_arrays--;
}

static void check_lists(void *unused) {
  (void)unused;
  list all = {0};
  latch last_has_run = LATCH_CLOSED;
  cr_assert_eq(filch_parallel_reduce(0, 3000, FILCH_AUTO_GRAIN, &all, sizeof all, fold_list, merge_list, &last_has_run),
               FILCH_OK);
  size_t in_place = 0;
  for (size_t i = 0; i < all.count; i++) in_place += all.items[i] == i;
  cr_assert(all.count == 3000 && in_place == 3000);
  free(all.items);
  cr_assert_eq(--live_arrays, 0);
  cr_assert_eq(misplaced_lists, 0);
}

Test(reduce, accumulators_are_aligned_never_move_and_are_each_consumed_once) {
  run_on_each_shape(2, check_lists, NULL);
}

Test(reduce, refuses_null_arguments) {
  float sum = 0;
  cr_assert_eq(filch_parallel_reduce(0, 9, 0, NULL, 4, fold_floats, merge_floats, NULL), FILCH_NULL_ARGUMENT);
  cr_assert_eq(filch_parallel_reduce(0, 9, 0, &sum, 4, NULL, merge_floats, NULL), FILCH_NULL_ARGUMENT);
  cr_assert_eq(filch_parallel_reduce(0, 9, 0, &sum, 4, fold_floats, NULL, NULL), FILCH_NULL_ARGUMENT);
}
