/* The halving of a range into chunks, by one thread and by the thieves of its parts. split.c starts the walks. */
#ifndef FILCH_ALGORITHMS_WALK_H
#define FILCH_ALGORITHMS_WALK_H

#include "runtime/algorithms/auto_grain.h"
#include "runtime/algorithms/split.h"

/* One thread's way through the range that it began with, claimed or stole. */
typedef struct filch_walker {
  const filch_split *split;
  size_t begin, end;
  size_t head_start; /* Added to the first cut. */
  bool has_thieves;
  bool is_timed;          /* By time: the timer is running. A brief loop starts it only once it has been robbed. */
  _Atomic bool is_robbed; /* Thieves set it. Only a hint. */
  filch_chunk_timer timer;
} filch_walker;

void filch_walker_start_timing(filch_walker *self);

/* Runs this part of the walker's range. Only a loop that folds has an accumulator and spares. */
void filch_walk(filch_walker *self, size_t begin, size_t end, void *accumulator, char *spares);

#endif
