/* The steps of anything that runs branches and then waits for them all. */
#ifndef FILCH_RACES_LOOP_H
#define FILCH_RACES_LOOP_H

#include <filch/detail/check.h>
#include <filch/loop.h>

#include "races/checker.h"

/* The automatic grain may cut anywhere, so it counts as a grain of one. */
static inline axis axis_of(size_t begin, size_t end, size_t grain) {
  return (axis){.first = begin, .count = end - begin, .grain = grain == FILCH_AUTO_GRAIN ? 1 : grain};
}

static inline size_t end_of_chunk(size_t begin, size_t end, size_t grain) {
  return begin + smaller(grain, end - begin);
}

static inline void begin_loop(loop *self, fork_kind kind, uintptr_t caller, axis indices) {
  checker *const owner = filch_race_open(own_timeline());
  *self = (loop){.checker = owner, .site = {kind, caller, 0}, .indices = indices, .start = current_strand(owner) + 1};
}

static inline void end_loop(loop *self) {
  set_join(&self->checker->branch->known, &self->ended);
  set_drop(&self->ended);
  set_drop(&self->counted);
  start_strand(self->checker);
  filch_race_close(self->checker);
}

/* A branch that a report names like the one before it, such as a merge. */
static inline void begin_step(loop *self, branch *step) {
  filch_race_begin_branch(self->checker, step, &self->site, NULL);
  step->loop = self;
  if (!self->is_chained) step->unit_start = step->outer->unit_start;
}

/* The branch for the next index. */
static inline void begin_index(loop *self, branch *step) {
  begin_step(self, step);
  set_add(&self->counted, step->start);
  if (!self->is_chained) step->peers_start = self->start;
}

/* Adds what the branch has learnt to a set that will be joined with the loop's caller's. */
static inline void collect(strand_set *set, const branch *step) {
  if (shares_trie(&step->known, &step->outer->known)) {
    set_join_block(set, &step->known);
  } else {
    set_join(set, &step->known);
  }
}

/* `result`, unless it is null, gets what later branches need in order to come after this one. */
static inline void end_step(loop *self, branch *step, strand_set *result) {
  filch_race_end_branch(self->checker, step);
  collect(&self->ended, step);
  if (result != NULL) collect(result, step);
  set_drop(&step->known);
}

/* The same as end_step() and begin_index(). Most indices are one strand that has learnt nothing, so that the next one's
 * set differs by two bits. */
static inline void next_index(loop *self, branch *step, strand_set *result) {
  checker *const owner = self->checker;
  const strand last = step->start;
  if (current_strand(owner) != last || (last + 1) % 64 == 0 || owner->has_released || owner->groups != NULL ||
      step->held_workers != 0 || step->uses_thread_memory || owner->lowest_stack_use < (uintptr_t)step) {
    end_step(self, step, result);
    begin_index(self, step);
    return;
  }
  set_add(&self->ended, last);
  if (result != NULL) set_add(result, last);
  set_add(&self->counted, last + 1);
  step->known.bits[last / 64 % FAN] ^= UINT64_C(3) << last % 64;
  step->start++;
  owner->time++;
}

#define RUN_INDEX(loop, statement)       \
  do {                                   \
    branch index_branch;                 \
    begin_index(loop, &index_branch);    \
    FILCH_DETAIL_CHECK_CALL(statement);  \
    end_step(loop, &index_branch, NULL); \
  } while (0)

/* While the library's own sort or scan runs, what it calls is its own business. */
static inline bool is_library_calling(void) { return own_timeline()->hidden_depth > 0; }

/* Between these, the library runs an algorithm on this thread alone, and only its callbacks are watched. */
static inline void enter_library(timeline *own) {
  hide(own);
  filch_detail_begin_serial();
}

static inline void leave_library(timeline *own) {
  (void)filch_detail_end_serial(FILCH_OK);
  show(own);
}

/* For the library's call of one of the program's functions. */
#define CALL_FROM_LIBRARY(own, statement) \
  do {                                    \
    show(own);                            \
    statement;                            \
    hide(own);                            \
  } while (0)

#endif
