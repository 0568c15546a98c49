/* The one splitting mechanism under every loop.
 *
 * A thread halves its range, spawning each right half, until the left is a chunk. So all but the chunk in hand can be
 * stolen at any moment, for a few nanoseconds a level. The loops differ in how large a chunk may be. */
#ifndef FILCH_ALGORITHMS_SPLIT_H
#define FILCH_ALGORITHMS_SPLIT_H

#include <filch/reduce.h>

typedef enum filch_chunking {
  FILCH_CHUNK_BY_GRAIN,    /* Chunks start at multiples of `largest` from the range's beginning. */
  FILCH_CHUNK_BY_TIME,     /* They start at one index, and grow towards `largest` while they prove to be quick. */
  FILCH_CHUNK_BY_POSITION, /* They grow towards `largest` with their distance from the beginning, whatever happens. */
} filch_chunking;

/* Each right half then gets an accumulator of its own, stolen or not, so the merges always form the same tree. */
typedef struct filch_folding {
  filch_fold fold;
  filch_merge merge;
  size_t size;
  void *result;
  const void *identity;
  void *spares; /* Room for the caller's filch_split_height() accumulators. */
} filch_folding;

typedef struct filch_split {
  size_t begin, end; /* Not empty. */
  filch_chunking chunking;
  size_t largest;
  uint32_t taper_shift; /* By position: a chunk is at most its distance, shifted right by this. */
  filch_loop_body body;
  void *context;
  const filch_folding *folding; /* If set, it is used in place of the body. Not by time. */
  const _Atomic size_t *stop;   /* If set, the ranges that begin after it are dropped. */
} filch_split;

/* A loop with a grain or FILCH_AUTO_GRAIN. */
filch_split filch_split_for(size_t begin, size_t end, size_t grain, filch_loop_body body, void *context);

/* A bound on how many times a range of this length is halved. */
size_t filch_split_height(size_t length);

void filch_split_run(const filch_split *split);

#endif
