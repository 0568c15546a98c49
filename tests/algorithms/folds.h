/* Folds whose results show a wrong order, a different tree of merges, or how the range was cut. */
#ifndef FILCH_TESTS_ALGORITHMS_FOLDS_H
#define FILCH_TESTS_ALGORITHMS_FOLDS_H

#include <stddef.h>
#include <stdint.h>

static inline uint64_t scrambled(uint64_t index) { return (index + 1) * UINT64_C(0x9e3779b97f4a7c15) >> 7 | 1; }

/* Composing x -> scale * x + shift is exactly associative, and not commutative. */
typedef struct affine {
  uint64_t scale, shift;
} affine;

#define AFFINE_IDENTITY ((affine){1, 0})

static inline void merge_affine(void *left, void *right, void *context) {
  (void)context;
  affine *first = left;
  const affine *second = right;
  *first = (affine){first->scale * second->scale, first->shift * second->scale + second->shift};
}

static inline void fold_affine(size_t begin, size_t end, void *accumulator, void *context) {
  for (size_t i = begin; i < end; i++) merge_affine(accumulator, &(affine){scrambled(i), i}, context);
}

/* Sums of mixed magnitudes round differently under any other bracketing. */
static inline void fold_floats(size_t begin, size_t end, void *sum, void *context) {
  (void)context;
  for (size_t i = begin; i < end; i++) *(float *)sum += (i % 2 ? -1.0F : 1.0F) * (float)(scrambled(i) >> (i % 23));
}

static inline void merge_floats(void *left, void *right, void *context) {
  (void)context;
  *(float *)left += *(const float *)right;
}

/* These two find the length of the longest chunk. */
static inline void merge_longest_chunk(void *left, void *right, void *context) {
  (void)context;
  if (*(const size_t *)right > *(size_t *)left) *(size_t *)left = *(const size_t *)right;
}

static inline void fold_longest_chunk(size_t begin, size_t end, void *longest, void *context) {
  merge_longest_chunk(longest, &(size_t){end - begin}, context);
}

#endif
