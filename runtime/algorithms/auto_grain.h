/* The automatic grain: how large a loop's chunks are, and among how many workers it is broadcast.
 *
 * A chunk cannot be stolen, so it should be short; but each costs some ten nanoseconds. A thread therefore starts with
 * one index, and lets its chunks grow while the clock says that they are quick. Since the next index may be the first
 * heavy one, they never pass a set part of the loop. Each thread keeps a history of the loops that it has called, and
 * that part is large only if the same loop was quick last time. */
#ifndef FILCH_ALGORITHMS_AUTO_GRAIN_H
#define FILCH_ALGORITHMS_AUTO_GRAIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "runtime/algorithms/tuning.h"

/* What a thread remembers of a loop. Only a hint, so keys may collide. */
typedef struct filch_loop_history {
  uint8_t tag;
  /* 0 if nothing is known. Values above FILCH_CAUTIOUS_PIECES split like that one. The excess counts down, so a slow
   * loop keeps small chunks for 127 calls. */
  uint8_t pieces;
  uint16_t shares;
  uint16_t small_calls, alone_ticks, shared_ticks; /* Only small_loop.c uses these. */
} filch_loop_history;

/* One call of a loop. */
typedef struct filch_loop_plan {
  size_t largest;
  size_t unshared;   /* For fixed chunks: a run of them this long is too quick to share. 0 for a slow or new loop. */
  size_t head_start; /* When thieves split the loop, the caller keeps this many indices over half: they start late. */
  uint32_t shares;   /* How many workers its last call had enough work for; 0 if that is not known. */
  bool is_brief;     /* Last time it took less than a steal does, so it reads no clock until a thief comes. */
  uint8_t least_pieces; /* For the next call, however quick this one is. */
  uint16_t key;
} filch_loop_plan;

/* Selects a history. `identity` tells one loop from another: the user's body. */
static inline uint16_t filch_loop_key(uintptr_t identity, size_t length) {
  const uint64_t magnitude = (uint64_t)__builtin_clzll(length);
  return (uint16_t)(((identity ^ magnitude << 40) * UINT64_C(0x9e3779b97f4a7c15)) >> 48);
}

/* Any other loop on this thread may reuse the memory, so look it up again after running user code. */
filch_loop_history *filch_history_of(uint16_t key);

static inline size_t filch_history_pieces(const filch_loop_history *history) {
  return history->pieces != 0 ? history->pieces : FILCH_CAUTIOUS_PIECES;
}

static inline size_t filch_min_size(size_t left, size_t right) { return left < right ? left : right; }
static inline size_t filch_max_size(size_t left, size_t right) { return left > right ? left : right; }

/* Inline, so that each kind of loop computes only the fields that it uses. */
__attribute__((always_inline)) static inline filch_loop_plan filch_plan_loop(uint16_t key, size_t length) {
  const filch_loop_history last = *filch_history_of(key);
  const size_t pieces = filch_history_pieces(&last);
  /* Halving makes whole powers of two, and uneven cuts add a little to some of them. */
  const size_t piece = length >> (63 - __builtin_clzll(filch_max_size(pieces, 2)));
  const size_t most = length < FILCH_LONG_LOOP ? length : filch_max_size(FILCH_LARGE_CHUNK, length / 1024);
  /* A loop with fixed chunks knows only its caller's time, in which as many threads as pieces may have worked. */
  const size_t most_work = length < FILCH_LONG_LOOP ? pieces * pieces : SIZE_MAX;
  return (filch_loop_plan){
      .largest = filch_min_size(filch_max_size(piece + piece / 4, FILCH_SMALL_CHUNK), most),
      .unshared = most_work < FILCH_CAUTIOUS_PIECES ? length >> (63 - __builtin_clzll(most_work)) : 0,
      .head_start = pieces < FILCH_CAUTIOUS_PIECES / 4 ? piece / 8 : 0,
      .shares = last.shares >= FILCH_FEWEST_PIECES_TO_BROADCAST ? last.shares : 0,
      .is_brief = pieces == 1,
      .least_pieces = (uint8_t)(pieces > FILCH_CAUTIOUS_PIECES ? pieces - 1 : 1),
      .key = key};
}

/* The call took so many ticks: on the calling thread, or in all its shares together. */
void filch_remember_loop(const filch_loop_plan *plan, uint64_t ticks);
void filch_forget_loop(uint16_t key);

/* The loop has kept a worker idle, so its next hundred or so calls get small chunks, even if they are quick. */
void filch_distrust_loop(const filch_loop_plan *plan);

/* Sizes the chunks of one thread's part in a loop. */
typedef struct filch_chunk_timer {
  size_t allowance; /* The largest chunk for now. */
  size_t indices;   /* Run since the clock was read. */
  uint64_t since;
} filch_chunk_timer;

/* Reads the clock, and sets the allowance from the indices that have run since the last reading. */
void filch_chunk_timer_update(filch_chunk_timer *timer, size_t largest);

#endif
