/* Arrays to sort, of any element size. An element's key is its first byte or two, and its other bytes are random, so a
 * sort that is not stable, or that tears an element, gives different bytes. */
#ifndef FILCH_TESTS_SORT_RECORDS_H
#define FILCH_TESTS_SORT_RECORDS_H

#include <stddef.h>
#include <stdint.h>

typedef enum pattern {
  RANDOM,
  FEW_KEYS,
  ALL_EQUAL,
  ASCENDING,
  DESCENDING,
  NEARLY_SORTED,
  SMALLEST_LAST,
  ORGAN_PIPE,
  SAWTOOTH,
  PATTERN_COUNT
} pattern;

typedef struct records {
  unsigned char *bytes; /* Exactly as many as needed, so that a sanitiser sees a stray access. */
  size_t count, size;
} records;

/* The same arguments give the same bytes. The caller frees them. */
records records_make(size_t count, size_t size, pattern shape);

/* The context is the records. */
int compare_keys(const void *left, const void *right, void *context);

/* By counting, so that it has nothing in common with the sort under test. */
void records_sort_stably(records *array);

uint64_t scramble(uint64_t value);

#endif
