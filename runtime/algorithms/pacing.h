/* How large the chunks of an automatic loop are.
 *
 * A chunk cannot be stolen, so it should be short; but each costs some ten nanoseconds. A thread therefore starts with
 * one index, and lets its chunks grow while the clock says that they are quick. Since the next index may be the first
 * heavy one, they never pass a set share of the loop. That share is large only if the same loop was brief last time. */
#ifndef FILCH_ALGORITHMS_PACING_H
#define FILCH_ALGORITHMS_PACING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* One call of a loop. */
typedef struct filch_loop_plan {
  size_t largest;
  size_t head_start; /* The caller keeps this many indices over half, since a thief starts late. */
  bool is_brief;     /* Last time it took less than a steal does, so even the clock is too dear until a thief comes. */
  uint8_t least_pieces; /* For the next call, however quick this one is. */
  uint16_t key;
} filch_loop_plan;

/* `identity` tells one loop from another: the user's body. */
filch_loop_plan filch_plan_loop(uintptr_t identity, size_t length);
void filch_remember_loop(const filch_loop_plan *plan, uint64_t ticks);
void filch_forget_loop(const filch_loop_plan *plan);

/* It has kept a worker idle, so its next hundred or so calls get small chunks, even if they are quick. */
void filch_distrust_loop(const filch_loop_plan *plan);

/* One thread's part in it. */
typedef struct filch_pacer {
  size_t allowance; /* The largest chunk for now. */
  size_t indices;   /* Run since the clock was read. */
  uint64_t since;
} filch_pacer;

/* Reads the clock, and sets the allowance from the indices that have run since the last reading. */
void filch_pacer_retime(filch_pacer *pacer, size_t largest);

#endif
