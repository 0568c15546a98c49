/* The serial parts of the sort, compiled once for each common element size. Whatever the comparator answers, they stay
 * in bounds, and put out each element once. */
#ifndef FILCH_ALGORITHMS_SORT_KERNEL_H
#define FILCH_ALGORITHMS_SORT_KERNEL_H

#include <filch/sort.h>

typedef struct filch_ordering {
  filch_compare compare;
  void *context;
  size_t size;
} filch_ordering;

/* Two sorted runs in one array, and a place outside them. On a tie, the left run's element comes first. */
typedef struct filch_runs {
  const char *left, *left_end;
  const char *right, *right_end;
  char *out;
} filch_runs;

typedef struct filch_sort_kernel {
  /* Sorts a block that fits the cache, using as many bytes of `spare`. The result lies in one or the other. */
  void (*sort)(const filch_ordering *ordering, char *elements, char *spare, size_t count, bool ends_in_spare);
  void (*merge)(const filch_ordering *ordering, const filch_runs *runs);
} filch_sort_kernel;

/* The largest element that a kernel takes. Larger ones are quicker to sort through pointers. */
enum { FILCH_LARGEST_MOVED_ELEMENT = 128 };

filch_sort_kernel filch_sort_kernel_for(size_t size);

/* Binary search for where the pivot, an element of the other run, belongs in this run. Ties keep the left run first. */
const char *filch_find_cut(const filch_ordering *ordering, const char *run, size_t count, const char *pivot,
                           bool is_left_run);

/* The only question that is ever put to the comparator. */
static inline bool filch_is_after(const filch_ordering *ordering, const void *left, const void *right) {
  return ordering->compare(left, right, ordering->context) > 0;
}

#endif
