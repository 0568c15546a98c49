#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "tests/algorithms/folds.h"
#include "tests/support/check.h"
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

enum { SHORT_LENGTHS = 6 };

/* After a few quick calls, runs of chunks are folded without spawns. */
static void check_same_bits_when_repeated(void *context) {
  static const size_t lengths[SHORT_LENGTHS] = {3, 100, 129, 1000, 5001, 20011};
  float *first_sums = context;
  for (size_t i = 0; i < SHORT_LENGTHS; i++) {
    for (int run = 0; run < 200; run++) {
      float sum = 0;
      cr_assert_eq(
          filch_parallel_reduce(7, 7 + lengths[i], FILCH_AUTO_GRAIN, &sum, sizeof sum, fold_floats, merge_floats, NULL),
          FILCH_OK);
      if (first_sums[i] == 0) first_sums[i] = sum;
      cr_assert(sum == first_sums[i], "length %zu, run %d", lengths[i], run);
    }
  }
}

Test(reduce, the_bits_do_not_depend_on_how_quick_earlier_calls_were) {
  float sums[SHORT_LENGTHS] = {0};
  run_on_each_shape(1, check_same_bits_when_repeated, sums);
}

static void check_chunk_lengths(void *unused) {
  (void)unused;
  static const size_t lengths[] = {2, 64, 128, 200, 500, 1000, 4096, 16384, 100000, 10000000};
  static const size_t sizes[] = {sizeof(size_t), 512, 2048, 8192};
  static const size_t shares[] = {512, 512, 128, 32};
  for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++) {
    for (size_t j = 0; j < sizeof sizes / sizeof *sizes; j++) {
      size_t longest[1024] = {0};
      cr_assert_eq(filch_parallel_reduce(0, lengths[i], FILCH_AUTO_GRAIN, longest, sizes[j], fold_longest_chunk,
                                         merge_longest_chunk, NULL),
                   FILCH_OK);
      cr_assert(longest[0] >= 1 && longest[0] <= (lengths[i] - 1) / shares[j] + 1, "%zu of %zu", longest[0],
                lengths[i]);
    }
  }
}

Test(reduce, no_automatic_chunk_is_over_its_documented_share_of_the_range) {
  run_on_workers(2, check_chunk_lengths, NULL);
}

static void count_chunk(size_t begin, size_t end, void *count, void *context) {
  (void)begin, (void)end, (void)context;
  ++*(size_t *)count;
}

static void add_counts(void *left, void *right, void *context) {
  (void)context;
  *(size_t *)left += *(const size_t *)right;
}

static void check_chunk_counts(void *unused) {
  (void)unused;
  enum { KIB = 1024, MIB = 1024 * KIB };
  static const struct {
    size_t size, length, chunks;
  } cases[] = {{256UL * KIB, 1024, 32},   {512UL * KIB, 1024, 16}, {2UL * MIB, 8UL * MIB, 4},
               {8UL * MIB, 8UL * MIB, 2}, {9UL * MIB, 1000, 2},    {1UL * MIB, 20UL * MIB, 20}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    size_t *const count = allocate(1, cases[i].size);
    cr_assert_eq(filch_parallel_reduce(0, cases[i].length, 0, count, cases[i].size, count_chunk, add_counts, NULL),
                 FILCH_OK);
    cr_assert_eq(*count, cases[i].chunks, "case %zu has %zu chunks", i, *count);
    free(count);
  }
}

Test(reduce, a_large_accumulator_limits_the_chunks_whatever_the_workers) {
  run_on_workers(1, check_chunk_counts, NULL);
  run_on_workers(3, check_chunk_counts, NULL);
}

typedef struct identity_check {
  const unsigned char *identity;
  size_t size;
} identity_check;

static void expect_identity(size_t begin, size_t end, void *accumulator, void *context) {
  (void)begin, (void)end;
  const identity_check *const check = context;
  CHECK(memcmp(accumulator, check->identity, check->size) == 0);
}

static void expect_identities(void *left, void *right, void *context) {
  expect_identity(0, 0, left, context);
  expect_identity(0, 0, right, context);
}

/* Of an identity that repeats, only the start is kept. */
static void check_identities(void *unused) {
  (void)unused;
  unsigned seed = 4;
  for (size_t round = 0; round < 200; round++) {
    unsigned char identity[2000];
    unsigned char result[sizeof identity];
    const size_t size = 1 + (size_t)rand_r(&seed) % sizeof identity;
    for (size_t i = 0; i < size; i++) identity[i] = (unsigned char)(1 + i % (round % 8 + 1));
    if (round % 3 == 0) identity[size * (size_t)(rand_r(&seed) % 100) / 100] = 0;
    cr_assert_eq(filch_parallel_reduce(0, 40, round % 2, memcpy(result, identity, size), size, expect_identity,
                                       expect_identities, &(identity_check){identity, size}),
                 FILCH_OK);
  }
}

Test(reduce, every_accumulator_starts_as_the_identity) { run_on_workers(3, check_identities, NULL); }

static void fold_once_all_have_begun(size_t begin, size_t end, void *sum, void *begun) {
  *(atomic_size_t *)begun += 1;
  while (*(atomic_size_t *)begun < filch_worker_count()) sched_yield();
  fold_floats(begin, end, sum, NULL);
}

static void check_every_worker_gets_a_chunk(void *unused) {
  (void)unused;
  float sum = 0;
  atomic_size_t begun = 0;
  cr_assert_eq(filch_parallel_reduce(0, filch_worker_count(), FILCH_AUTO_GRAIN, &sum, sizeof sum,
                                     fold_once_all_have_begun, merge_floats, &begun),
               FILCH_OK);
  cr_assert_eq(begun, filch_worker_count());
}

Test(reduce, as_many_heavy_indices_as_workers_all_run_at_once) {
  run_on_workers(64, check_every_worker_gets_a_chunk, NULL);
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
