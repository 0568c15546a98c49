/* Under FILCH_SERIAL the algorithms stay on the caller, and give the parallel results. */
#define FILCH_SERIAL

#include "tests/algorithms/folds.h"
#include "tests/support/runtimes.h"

enum { LENGTH = 2000000 };

static void fill(size_t begin, size_t end, void *next) {
  if (begin == *(size_t *)next) *(size_t *)next = end;
}

static void fill_rows(size_t row_begin, size_t row_end, size_t column_begin, size_t column_end, void *next) {
  fill(row_begin * 1000 + column_begin, (row_end - 1) * 1000 + column_end, next);
}

static int fill_one(size_t index, void *next) {
  fill(index, index + 1, next);
  return 0;
}

static void run_everything(void *sum) {
  size_t next[3] = {0};
  filch_parallel_for(0, LENGTH, 7, fill, &next[0]);
  filch_parallel_for_2d(LENGTH / 1000, 1000, 1, 7, fill_rows, &next[1]);
  cr_assert_eq(filch_parallel_try(0, LENGTH, 7, fill_one, &next[2], NULL, NULL), FILCH_OK);
  cr_assert(next[0] == LENGTH && next[1] == LENGTH && next[2] == LENGTH, "chunks must come in order");
  float total = 0;
  cr_assert_eq(filch_parallel_accumulate(0, LENGTH, 7, &total, 4, fold_floats, merge_floats, NULL), FILCH_OK);
  float in_order = 0;
  fold_floats(0, LENGTH, &in_order, NULL);
  cr_assert(total == in_order);
  total = 0;
  cr_assert_eq(filch_parallel_scan(0, LENGTH, 0, &total, 4, fold_floats, merge_floats, fold_floats, NULL), FILCH_OK);
  cr_assert_eq(filch_parallel_reduce(0, LENGTH, 0, sum, sizeof(float), fold_floats, merge_floats, NULL), FILCH_OK);
}

Test(serial, nothing_is_stolen_and_reduce_gives_the_parallel_bits) {
  float serial = 0;
  float parallel = 0;
  cr_assert_eq(run_on_workers(4, run_everything, &serial).steals, 0);
  cr_assert_eq((filch_parallel_reduce)(0, LENGTH, 0, &parallel, sizeof parallel, fold_floats, merge_floats, NULL),
               FILCH_OK);
  cr_assert(serial == parallel);
}
