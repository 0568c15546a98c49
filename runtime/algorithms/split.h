/* The one splitting mechanism under every loop.
 *
 * A thread cuts its range in two, spawning each right part, until the left is a chunk. So all but the chunk in hand can
 * be stolen at any moment, for a few nanoseconds a cut. The loops differ in how large a chunk may be. */
#ifndef FILCH_ALGORITHMS_SPLIT_H
#define FILCH_ALGORITHMS_SPLIT_H

#include <filch/reduce.h>

typedef enum filch_chunking {
  FILCH_CHUNK_BY_GRAIN,    /* Chunks start at multiples of `largest` from the range's beginning. */
  FILCH_CHUNK_BY_TIME,     /* See auto_grain.h, which chooses `largest`. */
  FILCH_CHUNK_BY_POSITION, /* They grow towards `largest` with their distance from the beginning, whatever happens. */
} filch_chunking;

/* Each right part then gets an accumulator of its own, stolen or not, so the merges always form the same tree. */
typedef struct filch_folding {
  filch_fold fold;
  filch_merge merge;
  size_t size;
  void *result;
  const void *identity; /* Its first `period` bytes, which repeat. */
  size_t period;
  void *spares; /* Room for the caller's filch_split_height() accumulators. */
} filch_folding;

/* Lets a thief prepare for a loop. If `admit` returns false, the stolen part goes back to its owner. */
typedef struct filch_admission {
  bool (*admit)(struct filch_admission *self);
} filch_admission;

typedef struct filch_split {
  size_t begin, end; /* Not empty. */
  filch_chunking chunking;
  uint32_t taper_shift; /* By position: a chunk is at most its distance, shifted right by this. */
  size_t largest;
  size_t unshared;    /* By position: a part that is no longer than this spawns nothing. The splitter sets it. */
  uintptr_t identity; /* The user's function; or its complement, if the chunks only run inner loops of it. */
  size_t items;       /* Set by a typed loop: the user's indices in all, which select the history. */
  bool is_small;      /* See small_loop.h. The loop is broadcast however brief it is, and no share is cut. */
  filch_loop_body body;
  void *context;
  const filch_folding *folding; /* If set, it is used in place of the body. Not by time. */
  const _Atomic size_t *stop;   /* If set, the parts that begin after it are dropped. */
  filch_admission *admission;   /* May be null. Not with a folding. */
} filch_split;

/* A loop with a grain or FILCH_AUTO_GRAIN. */
static inline filch_split filch_split_for(size_t begin, size_t end, size_t grain, uintptr_t identity,
                                          filch_loop_body body, void *context) {
  return (filch_split){.begin = begin,
                       .end = end,
                       .chunking = grain == FILCH_AUTO_GRAIN ? FILCH_CHUNK_BY_TIME : FILCH_CHUNK_BY_GRAIN,
                       .largest = grain,
                       .identity = identity,
                       .body = body,
                       .context = context};
}

static inline size_t filch_most_halvings(size_t chunks) { return (size_t)(64 - __builtin_clzll(chunks)); }

/* A bound on how many times a part of this length is halved. */
static inline size_t filch_split_height(const filch_split *split, size_t length) {
  return filch_most_halvings(split->chunking == FILCH_CHUNK_BY_GRAIN ? (length - 1) / split->largest + 1 : length);
}

static inline uintptr_t filch_split_function(const filch_split *split) {
  return (intptr_t)split->identity < 0 ? ~split->identity : split->identity;
}

void filch_split_run(filch_split *split);

/* Runs the loop with each chunk and merge measured. False, having done nothing, if work is paused. */
bool filch_split_run_profiled(const filch_split *split);

#endif
