/* Moves large elements into their sorted order, in place, once pointers to them have been sorted. */
#ifndef FILCH_ALGORITHMS_SORT_PERMUTATION_H
#define FILCH_ALGORITHMS_SORT_PERMUTATION_H

#include <stddef.h>

typedef struct filch_permutation {
  char *elements;
  size_t count, size;
  char **sources; /* Number k points to the element that belongs in place k. They are overwritten. */
  size_t spacing; /* A power of two. The places at its multiples are where threads start work. */
  char *saved;    /* Room for one element for each of those places. */
} filch_permutation;

void filch_permutation_apply(filch_permutation *permutation);

#endif
