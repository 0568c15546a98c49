/** @file
 * A stable parallel sort.
 */
#ifndef FILCH_SORT_H
#define FILCH_SORT_H

#include <filch/detail/serial.h>

FILCH_DETAIL_BEGIN_C

/** As for `qsort_r`: negative, zero or positive as `left` belongs before, with or after `right`. Several threads call
 * it at once, and it may be given copies of the elements, so it must not depend on their addresses. */
typedef int (*filch_compare)(const void *left, const void *right, void *context);

/** Sorts `count` elements of `size` bytes, and keeps equal ones in their order. Elements are moved bytewise.
 *
 * An array that is in order already takes `count - 1` comparisons and no buffer. Any other needs a buffer no larger
 * than the array. If it cannot have one, or `count * size` overflows, it returns FILCH_NO_MEMORY and leaves the array
 * untouched. An inconsistent comparator leaves the same elements in some order. */
FILCH_DETAIL_API filch_status filch_parallel_sort(void *elements, size_t count, size_t size, filch_compare compare,
                                                  void *context);

#ifdef FILCH_SERIAL
#define filch_parallel_sort(...) FILCH_DETAIL_SERIALLY(filch_parallel_sort(__VA_ARGS__))
#endif

FILCH_DETAIL_END_C

#endif
