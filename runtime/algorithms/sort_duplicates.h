/* The sort's serial steps for input that has few distinct keys. Like the kernels, they put out each element once,
 * whatever the comparator answers. */
#ifndef FILCH_ALGORITHMS_SORT_DUPLICATES_H
#define FILCH_ALGORITHMS_SORT_DUPLICATES_H

#include "runtime/algorithms/sort_kernel.h"

/* Sorts a block as the kernel would. False, having moved nothing, unless a sample of the block has equal keys. */
bool filch_sort_by_buckets(const filch_ordering *ordering, const filch_sort_kernel *kernel, char *elements, char *spare,
                           size_t count, bool ends_in_spare);

/* Merges for as long as the runs take turns in long streaks, and leaves the rest in `runs`. */
void filch_merge_streaks(const filch_ordering *ordering, filch_runs *runs);

#endif
