/* A reduction's order of arithmetic is the documented one, on every path. The combining function here is neither
 * associative nor commutative, so any other order gives another result. */
#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "tests/support/runtimes.h"

static uint64_t mix(uint64_t left, uint64_t right) { return (left ^ left >> 31) * 0x9e3779b97f4a7c15U + 3 * right + 1; }

/* Whole numbers that a double holds exactly. Integers would have another order under clang. */
static double tangle(double left, double right) { return (double)(mix((uint64_t)left, (uint64_t)right) >> 12); }

static double item(long i) { return (double)(i + 3) * 7919; }
FILCH_REDUCTION(double, item, tangle, long);

static double fold(const double *values, size_t count) {
  double total = values[0];
  size_t done = 1;
  if (count >= 8) {
    double lanes[8] = {0};
    for (done = 0; done < count / 8 * 8; done++)
      lanes[done % 8] = done < 8 ? values[done] : tangle(lanes[done % 8], values[done]);
    for (size_t half = 4; half > 0; half /= 2) {
      for (size_t lane = 0; lane < half; lane++) lanes[lane] = tangle(lanes[lane], lanes[lane + half]);
    }
    total = lanes[0];
  }
  while (done < count) total = tangle(total, values[done++]);
  return total;
}

static double expected(long begin, size_t count) {
  double *const values = calloc(count, sizeof *values);
  for (size_t i = 0; i < count; i++) values[i] = item(begin + (long)i);
  if (count > 256) {
    const size_t block = (size_t)1 << filch_detail_block_shift(count);
    size_t blocks = 0;
    for (size_t i = 0; i < count; i += block)
      values[blocks++] = fold(values + i, count - i < block ? count - i : block);
    count = blocks;
  }
  const double result = tangle(5, fold(values, count));
  free(values);
  return result;
}

/* Enough calls for a short reduction to count as small, and to be tried both alone and shared. */
static void check_lengths(void *unused) {
  (void)unused;
  static const size_t counts[] = {1,   2,   7,   8,    9,    15,   16,   17,    255,   256,
                                  257, 320, 511, 1000, 4096, 4097, 8191, 65537, 300001};
  for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
    const double right = expected(-3, counts[i]);
    for (int call = 0; call < (counts[i] < 10000 ? 200 : 3); call++) {
      cr_assert_eq(filch_reduce(item, -3, (long)counts[i] - 3, 5), right, "for %zu, on call %d", counts[i], call);
    }
  }
}

Test(order, depends_only_on_the_length) { run_on_each_shape(1, check_lengths, NULL); }

static int is_wrong_inside(int i, const double *right) {
  const double of_constant_length = filch_reduce(item, 0, 19, 5);
  const double of_variable_length = filch_reduce(item, 0, 300 + i % 2, 5);
  return of_constant_length != right[2] || of_variable_length != right[i % 2];
}
FILCH_REDUCTION(int, is_wrong_inside, FILCH_SUM, int, const double *);

static void check_nested(void *unused) {
  (void)unused;
  const double right[] = {expected(0, 300), expected(0, 301), expected(0, 19)};
  cr_assert_eq(filch_reduce(is_wrong_inside, 0, 20000, 0, right), 0);
}

Test(order, is_the_same_in_an_inner_reduction) { run_on_each_shape(1, check_nested, NULL); }

static atomic_bool is_memory_gone;
static atomic_int refusals;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap fixes these names. */
void *__real_aligned_alloc(size_t alignment, size_t size);
void *__wrap_aligned_alloc(size_t alignment, size_t size) {
  if (!is_memory_gone) return __real_aligned_alloc(alignment, size);
  refusals++;
  return NULL;
}
/* NOLINTEND(bugprone-reserved-identifier) */

static void check_without_memory(void *unused) {
  (void)unused;
  const double right[] = {expected(0, 1000), expected(0, 2000000)};
  is_memory_gone = true;
  const double found[] = {filch_reduce(item, 0, 1000, 5), filch_reduce(item, 0, 2000000, 5)};
  is_memory_gone = false;
  cr_assert(refusals >= 2 && found[0] == right[0] && found[1] == right[1]);
}

Test(order, is_the_same_without_memory) { run_on_workers(2, check_without_memory, NULL); }

/* Compilers round these differently from the code that they generate, when they know the index. */
static double foldable(int i) { return cbrt(i + 27.0) + (i * 0.1 - 0.3); }
FILCH_REDUCTION(double, foldable, FILCH_SUM, int);

static void reduce_constant_ranges(void *unused) {
  (void)unused;
  static volatile int one = 1;
  static volatile int seven = 7;
  for (int call = 0; call < 100; call++) {
    cr_assert_eq(filch_reduce(foldable, 0, 1, 0.0), filch_reduce(foldable, 0, one, 0.0));
    cr_assert_eq(filch_reduce(foldable, 0, 7, 0.0), filch_reduce(foldable, 0, seven, 0.0));
  }
}

Test(order, a_constant_range_gives_the_same_bits) { run_on_each_shape(1, reduce_constant_ranges, NULL); }
