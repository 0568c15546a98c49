/* The serial parts of merge sort. */
#ifndef FILCH_PERF_SUPPORT_MERGE_H
#define FILCH_PERF_SUPPORT_MERGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct key_run {
  const uint32_t *keys;
  size_t count;
} key_run;

void serial_merge(key_run left, key_run right, uint32_t *merged);

/* The number of keys in the run that are less than this one. */
size_t count_below(key_run run, uint32_t key);

/* Overwrites both arrays, and leaves the sorted keys in `spare` if `into_spare` is set. The count is at least 1. */
void serial_merge_sort(uint32_t *keys, uint32_t *spare, size_t count, bool into_spare);

#ifdef __cplusplus
}
#endif

#endif
