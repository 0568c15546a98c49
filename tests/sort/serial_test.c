#define FILCH_SERIAL

#include "tests/sort/expect_sorted.h"

static void sort_long_array(void *unused) {
  (void)unused;
  expect_sorted(300000, 8, RANDOM, compare_keys);
}

Test(serial, a_sort_stays_on_the_caller) { cr_assert_eq(run_on_workers(4, sort_long_array, NULL).steals, 0); }
