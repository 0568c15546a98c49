#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "tests/algorithms/folds.h"
#include "tests/support/runtimes.h"

static atomic_bool is_memory_gone;
static atomic_int refusals, calls;
static atomic_size_t last_request;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap fixes these names. */
void *__real_aligned_alloc(size_t alignment, size_t size);
void *__wrap_aligned_alloc(size_t alignment, size_t size) {
  last_request = size;
  if (!is_memory_gone) return __real_aligned_alloc(alignment, size);
  refusals++;
  return NULL;
}
/* NOLINTEND(bugprone-reserved-identifier) */

static void count_fold(size_t begin, size_t end, void *accumulator, void *context) {
  calls++;
  fold_floats(begin, end, accumulator, context);
}

static void check_refusals(void *unused) {
  (void)unused;
  float sums[1000] = {42};
  cr_assert_eq(filch_parallel_reduce(0, 99, 0, sums, SIZE_MAX / 2, count_fold, merge_floats, NULL), FILCH_NO_MEMORY);
  cr_assert_eq(filch_parallel_scan(0, 99, 0, sums, SIZE_MAX, count_fold, merge_floats, count_fold, NULL),
               FILCH_NO_MEMORY);
  is_memory_gone = true;
  cr_assert_eq(filch_parallel_reduce(0, 99, 0, sums, sizeof sums, count_fold, merge_floats, NULL), FILCH_NO_MEMORY);
  cr_assert_eq(filch_parallel_scan(0, 99, 0, sums, 4, count_fold, merge_floats, count_fold, NULL), FILCH_NO_MEMORY);
  is_memory_gone = false;
  cr_assert(calls == 0 && sums[0] == 42);
}

Test(short_of_memory, reduce_and_scan_fail_before_they_call_anything) { run_on_workers(2, check_refusals, NULL); }

static void fold_once_a_thief_was_refused(size_t begin, size_t end, void *sum, void *context) {
  while (begin == 0 && refusals == 0) sched_yield();
  fold_floats(begin, end, sum, context);
}

static void check_starved_thieves(void *unused) {
  (void)unused;
  float expected = 0;
  float sum = 0;
  cr_assert_eq(filch_parallel_reduce(0, 50000, 0, &expected, sizeof sum, fold_floats, merge_floats, NULL), FILCH_OK);
  refusals = 0;
  is_memory_gone = true;
  const filch_status status =
      filch_parallel_reduce(0, 50000, 0, &sum, sizeof sum, fold_once_a_thief_was_refused, merge_floats, NULL);
  is_memory_gone = false;
  cr_assert(status == FILCH_OK && sum == expected);
}

Test(short_of_memory, a_reduce_whose_thieves_get_no_memory_gives_the_same_bits) {
  run_on_each_shape(2, check_starved_thieves, NULL);
}

static void reduce_two_long_chunks(void *unused) {
  (void)unused;
  float sums[1024] = {0};
  is_memory_gone = true;
  cr_assert_eq(filch_parallel_reduce(0, SIZE_MAX, SIZE_MAX / 2 + 1, sums, sizeof sums, count_fold, merge_floats, NULL),
               FILCH_NO_MEMORY);
  is_memory_gone = false;
  cr_assert_leq(last_request, 4 * sizeof sums);
}

Test(short_of_memory, a_reduce_asks_for_accumulators_by_its_chunks_and_not_its_indices) {
  run_on_workers(1, reduce_two_long_chunks, NULL);
}

enum { COUNTED = 50000 };

static void count_once_a_thief_was_refused(size_t begin, size_t end, void *count, void *is_thief_awaited) {
  while (begin == 0 && *(const bool *)is_thief_awaited && refusals == 0) sched_yield();
  for (size_t i = begin; i < end; i++) *(size_t *)count += i;
}

static void fail_to_merge(void *left, void *right, void *context) {
  (void)left, (void)right, (void)context;
  abort();
}

/* With a short identity the thieves are refused, and with a long one that does not repeat, the caller is. */
static void check_starved_accumulations(void *unused) {
  (void)unused;
  for (size_t round = 0; round < 4; round++) {
    bool is_short = round % 2 == 0;
    size_t sums[1000] = {[999] = 1};
    refusals = 0;
    is_memory_gone = true;
    const filch_status status =
        filch_parallel_accumulate(0, COUNTED, round / 2 * 100, sums, is_short ? sizeof *sums : sizeof sums,
                                  count_once_a_thief_was_refused, fail_to_merge, &is_short);
    is_memory_gone = false;
    cr_assert(status == FILCH_OK && refusals > 0);
    cr_assert_eq(sums[0], (size_t)COUNTED * (COUNTED - 1) / 2);
  }
}

Test(short_of_memory, accumulate_leaves_the_whole_range_to_its_caller) {
  run_on_each_shape(2, check_starved_accumulations, NULL);
}
