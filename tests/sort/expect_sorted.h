#ifndef FILCH_TESTS_SORT_EXPECT_SORTED_H
#define FILCH_TESTS_SORT_EXPECT_SORTED_H

#include <stdlib.h>
#include <string.h>

#include "tests/sort/records.h"
#include "tests/support/runtimes.h"

/* The comparator is compare_keys, or one that calls it. Inline, so that it follows its includer's FILCH_SERIAL. */
static inline void expect_sorted(size_t count, size_t size, pattern shape, filch_compare compare) {
  records actual = records_make(count, size, shape);
  records expected = records_make(count, size, shape);
  records_sort_stably(&expected);
  const filch_status status = filch_parallel_sort(actual.bytes, count, size, compare, &actual);
  const bool is_right = status == FILCH_OK && memcmp(actual.bytes, expected.bytes, count * size) == 0;
  free(actual.bytes);
  free(expected.bytes);
  cr_assert(is_right, "%zu elements of %zu bytes in pattern %d", count, size, (int)shape);
}

#endif
