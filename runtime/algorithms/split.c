#include "runtime/algorithms/split.h"

#include <filch/context.h>
#include <string.h>

#include "runtime/algorithms/accumulators.h"
#include "runtime/algorithms/auto_grain.h"
#include "runtime/algorithms/tuning.h"
#include "runtime/observe/hooks.h"
#include "runtime/platform/clock.h"
#include "runtime/scheduler/broadcast.h"
#include "runtime/scheduler/default_runtime.h"
#include "runtime/scheduler/sleep.h"
#include "runtime/scheduler/task.h"

/* One thread's way through the range that it began with, or stole. */
typedef struct walker {
  const filch_split *split;
  size_t begin, end;
  size_t head_start; /* Added to the first cut. */
  bool has_thieves;
  bool is_timed;
  _Atomic bool is_robbed; /* Thieves set it. Only a hint. */
  filch_chunk_timer timer;
} walker;

typedef struct part {
  filch_detail_record head;
  const filch_split *split;
  _Atomic bool *is_robbed; /* Null unless its owner wants to know. */
  size_t begin, end;
  char *accumulators; /* A folding thief's, with its result first. Null if it had no memory, and so did nothing. */
} part;

static void walk(walker *self, size_t begin, size_t end, void *accumulator, char *spares);

/* Near the beginning of the range, lengths are limited by their distance from it. */
static size_t tapered(const filch_split *split, size_t begin, size_t most) {
  const size_t length = (begin - split->begin) >> split->taper_shift;
  if (length > most) return most;
  return length > 0 ? length : 1;
}

static size_t longest_chunk(const walker *self, size_t begin) {
  const filch_split *const split = self->split;
  if (split->chunking == FILCH_CHUNK_BY_TIME) return self->timer.allowance;
  if (split->chunking == FILCH_CHUNK_BY_GRAIN) return split->largest;
  return tapered(split, begin, split->largest);
}

static size_t cut_of(const walker *self, size_t begin, size_t end) {
  const filch_split *const split = self->split;
  const size_t length = end - begin;
  if (split->chunking == FILCH_CHUNK_BY_GRAIN) return begin + ((length - 1) / split->largest + 1) / 2 * split->largest;
  if (split->chunking == FILCH_CHUNK_BY_POSITION) return begin + length / 2;
  const bool is_leftmost = begin == self->begin;
  const bool is_whole = is_leftmost && end == self->end;
  if (is_leftmost && !is_whole && !self->is_timed) return begin + self->timer.allowance;
  size_t left = length / 2 + (is_whole ? self->head_start : 0);
  if (is_leftmost && !is_whole && length <= FILCH_STEEP_LENGTH) left = (length + 7) / 8;
  return left >= FILCH_ALIGNED_INDICES
             ? (begin + left + FILCH_ALIGNED_INDICES / 2) & ~(size_t)(FILCH_ALIGNED_INDICES - 1)
             : begin + left;
}

static void start_timing(walker *self) {
  self->is_timed = true;
  self->timer = (filch_chunk_timer){.allowance = 1, .since = filch_clock_ticks()};
}

/* At the largest size the clock is not worth reading, until hungry thieves suggest that chunks have become slow. */
static void time_chunk(walker *self, size_t length) {
  const bool is_asked = FILCH_DETAIL_LOAD_LIMIT(&filch_detail_cursor_v1.pop_limit) == INT64_MAX;
  self->timer.indices += length;
  if (!self->is_timed) {
    self->timer.allowance = self->split->largest;
    if (atomic_load_explicit(&self->is_robbed, memory_order_relaxed)) start_timing(self);
  } else if (self->timer.allowance < self->split->largest || is_asked) {
    filch_chunk_timer_update(&self->timer, self->split->largest);
  }
}

static void walk_stolen_part(part *stolen) {
  filch_split split = *stolen->split; /* So as not to share a cache line with its owner's stack. */
  walker self = {.split = &split, .begin = stolen->begin, .end = stolen->end, .has_thieves = true};
  if (split.folding == NULL) {
    if (stolen->is_robbed != NULL) atomic_store_explicit(stolen->is_robbed, true, memory_order_relaxed);
    if (split.chunking == FILCH_CHUNK_BY_TIME) start_timing(&self);
    walk(&self, self.begin, self.end, NULL, NULL);
    return;
  }
  const filch_folding folding = *split.folding; /* Likewise. */
  split.folding = &folding;
  const size_t size = folding.size;
  char *const accumulators = filch_allocate_accumulators(1 + filch_split_height(&split, self.end - self.begin), size);
  stolen->accumulators = accumulators;
  if (accumulators == NULL) return;
  memcpy(accumulators, split.folding->identity, size);
  walk(&self, self.begin, self.end, accumulators, accumulators + size);
}

static const char *run_stolen_part(filch_detail_record *record) {
  part *const stolen = (part *)record;
  walk_stolen_part(stolen);
  if (filch_is_observed()) filch_observe_name_task(filch_split_function(stolen->split));
  return NULL;
}

static void merge_part(walker *self, const part *right, void *accumulator, char *spares) {
  const filch_folding *const folding = self->split->folding;
  if (right->accumulators != NULL) {
    folding->merge(accumulator, right->accumulators, self->split->context);
    free(right->accumulators);
    return;
  }
  filch_copy_accumulator(spares, folding->identity, folding->size);
  walk(self, right->begin, right->end, spares, spares + folding->size);
  folding->merge(accumulator, spares, self->split->context);
}

static void fold_unshared(const filch_split *split, size_t begin, size_t end, void *accumulator, char *spares);

/* Short chunks cost little more than their calls, so the lowest level of the recursion is written out. */
__attribute__((always_inline)) static inline void fold_half(const filch_split *split, size_t begin, size_t end,
                                                            void *accumulator, char *spares) {
  const filch_folding *const folding = split->folding;
  const size_t middle = begin + (end - begin) / 2;
  if (end - begin <= split->largest) {
    FILCH_DETAIL_CHECK_CALL(folding->fold(begin, end, accumulator, split->context));
  } else if (end - middle <= split->largest) {
    filch_copy_accumulator(spares, folding->identity, folding->size);
    FILCH_DETAIL_CHECK_CALL(folding->fold(begin, middle, accumulator, split->context));
    FILCH_DETAIL_CHECK_CALL(folding->fold(middle, end, spares, split->context));
    folding->merge(accumulator, spares, split->context);
  } else {
    fold_unshared(split, begin, end, accumulator, spares);
  }
}

/* Makes the same chunks and merges as walk() does by position, without the spawns. The range is more than a chunk, and
 * lies beyond the taper. */
static void fold_unshared(const filch_split *split, size_t begin, size_t end, void *accumulator, char *spares) {
  const filch_folding *const folding = split->folding;
  const size_t middle = begin + (end - begin) / 2;
  fold_half(split, begin, middle, accumulator, spares);
  filch_copy_accumulator(spares, folding->identity, folding->size);
  fold_half(split, middle, end, spares, spares + folding->size);
  folding->merge(accumulator, spares, split->context);
}

/* Only a loop that folds has an accumulator and spares. */
static void walk(walker *self, size_t begin, size_t end, void *accumulator, char *spares) {
  const filch_split *const split = self->split;
  while (split->stop == NULL || begin <= atomic_load_explicit(split->stop, memory_order_relaxed)) {
    if (end - begin <= longest_chunk(self, begin)) {
      if (spares != NULL) {
        FILCH_DETAIL_CHECK_CALL(split->folding->fold(begin, end, accumulator, split->context));
      } else {
        FILCH_DETAIL_CHECK_CALL(split->body(begin, end, split->context));
        if (split->chunking == FILCH_CHUNK_BY_TIME) time_chunk(self, end - begin);
      }
      return;
    }
    if (end - begin <= split->unshared && end - begin <= tapered(split, begin, SIZE_MAX)) {
      fold_unshared(split, begin, end, accumulator, spares);
      return;
    }
    part right = {.split = split,
                  .is_robbed = self->is_timed ? NULL : &self->is_robbed,
                  .begin = cut_of(self, begin, end),
                  .end = end};
    if (self->has_thieves) filch_detail_spawn(&right.head, run_stolen_part);
    walk(self, begin, right.begin, accumulator, spares);
    const bool is_ours = !self->has_thieves || filch_sync_or_take_back(&right.head);
    if (spares != NULL) {
      merge_part(self, &right, accumulator, spares);
      return;
    }
    if (!is_ours) return;
    begin = right.begin;
  }
}

static void walk_briefly(walker *self, const filch_loop_plan *plan) {
  const size_t length = self->end - self->begin;
  /* The first few indices still go alone. If they have turned heavy, thieves have time to take all the others. */
  self->timer.allowance = length < 256 ? 1 : 8;
  const uint64_t began = length >= FILCH_LARGE_CHUNK ? filch_clock_ticks() : 0;
  walk(self, self->begin, self->end, NULL, NULL);
  if (!atomic_load_explicit(&self->is_robbed, memory_order_relaxed)) return;
  /* One late steal is no sign that the loop has grown, and starting afresh would cost it more than the steal did. */
  if (began != 0) {
    filch_remember_loop(plan, filch_clock_ticks() - began);
  } else {
    filch_forget_loop(plan);
  }
}

typedef struct shared_loop {
  filch_split split;
  uint32_t shares;
} shared_loop;

static size_t start_of_share(const shared_loop *loop, uint32_t share) {
  const size_t length = loop->split.end - loop->split.begin;
  if (share == 0 || share == loop->shares) return share == 0 ? loop->split.begin : loop->split.end;
  const size_t start = loop->split.begin + length / loop->shares * share + length % loop->shares * share / loop->shares;
  const bool is_long = length / loop->shares >= (size_t)FILCH_ALIGNED_INDICES * FILCH_ALIGNED_INDICES;
  return is_long ? start & ~(size_t)(FILCH_ALIGNED_INDICES - 1) : start;
}

/* A share is walked like a stolen part, so thieves can even out shares that differ in cost. Returns its ticks. */
static uint64_t walk_share(void *argument, uint32_t share) {
  const shared_loop loop =
      *(const shared_loop *)argument; /* So as not to share a cache line with the sender's stack. */
  walker self = {.split = &loop.split,
                 .begin = start_of_share(&loop, share),
                 .end = start_of_share(&loop, share + 1),
                 .has_thieves = true};
  start_timing(&self);
  const uint64_t began = self.timer.since;
  walk(&self, self.begin, self.end, NULL, NULL);
  if (filch_is_observed()) filch_observe_name_task(filch_split_function(&loop.split));
  return filch_clock_ticks() - began;
}

/* False if the loop is to be split by thieves instead. A loop that can stop early is, since it starts from its front.
 */
static bool broadcast(const filch_split *split, const filch_loop_plan *plan) {
  filch_member *const self = filch_self.member;
  const size_t length = split->end - split->begin;
  uint32_t shares = plan->shares;
  if (shares > self->runtime->worker_count) shares = self->runtime->worker_count;
  if (shares > self->runtime->placement.parallelism) shares = self->runtime->placement.parallelism;
  if (shares > length) shares = (uint32_t)length;
  if (shares < 2 || split->stop != NULL) return false;
  _Alignas(64) shared_loop loop = {*split, shares};
  uint64_t ticks = 0;
  if (!filch_broadcast_run(self, shares, walk_share, &loop, &ticks)) return false;
  filch_remember_loop(plan, ticks);
  return true;
}

static void walk_by_time(walker *self, filch_split *split) {
  const filch_loop_plan plan = filch_plan_loop(split->identity, split->end - split->begin);
  split->largest = plan.largest;
  if (plan.is_brief) {
    walk_briefly(self, &plan);
  } else if (broadcast(split, &plan)) {
    return;
  } else {
    self->head_start = plan.head_start;
    start_timing(self);
    const uint64_t start = self->timer.since;
    walk(self, split->begin, split->end, NULL, NULL);
    filch_remember_loop(&plan, filch_clock_ticks() - start);
  }
  /* The loop's spawns set a worker searching, so it has waited out a long chunk. That shows without a clock. */
  if (filch_self.member != NULL && filch_searchers_have_given_up(filch_self.member->runtime))
    filch_distrust_loop(&plan);
}

/* The chunks are fixed, so that results repeat, and there are enough of them for heavy indices on many workers. If the
 * loop was quick last time, runs of its chunks go unshared. */
static void fold_by_position(walker *self, filch_split *split) {
  const filch_folding *const folding = split->folding;
  if (!self->has_thieves) {
    split->unshared = SIZE_MAX;
    walk(self, split->begin, split->end, folding->result, folding->spares);
    return;
  }
  const filch_loop_plan plan = filch_plan_loop(split->identity, split->end - split->begin);
  split->unshared = plan.unshared;
  const uint64_t start = filch_clock_ticks();
  walk(self, split->begin, split->end, folding->result, folding->spares);
  filch_remember_loop(&plan, filch_clock_ticks() - start);
}

static void walk_from_start(filch_split *split, bool has_thieves) {
  walker self = {.split = split, .begin = split->begin, .end = split->end, .has_thieves = has_thieves};
  if (split->chunking == FILCH_CHUNK_BY_POSITION) {
    fold_by_position(&self, split);
  } else if (split->folding != NULL) {
    walk(&self, split->begin, split->end, split->folding->result, split->folding->spares);
  } else if (split->chunking != FILCH_CHUNK_BY_TIME) {
    walk(&self, split->begin, split->end, NULL, NULL);
  } else if (has_thieves) {
    walk_by_time(&self, split);
  } else {
    FILCH_DETAIL_CHECK_CALL(split->body(split->begin, split->end, split->context));
  }
}

static void walk_with_thieves(void *split) { walk_from_start(split, true); }

void filch_split_run(filch_split *split) {
  if (filch_is_profiling() && filch_split_run_profiled(split)) return;
  const filch_member *const self = filch_member_with_thieves();
  if (self == NULL || filch_spawns_inherit_float_mode(self)) {
    walk_from_start(split, self != NULL);
  } else { /* Thieves take their floating-point mode from the scope, so the loop needs one of its own. */
    filch_context_run(filch_context_get(), walk_with_thieves, split);
  }
}
