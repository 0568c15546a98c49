#include "runtime/algorithms/split.h"

#include <filch/context.h>
#include <string.h>

#include "runtime/algorithms/accumulators.h"
#include "runtime/platform/clock.h"
#include "runtime/scheduler/default_runtime.h"

enum {
  CHUNK_TICKS = 16384,  /* A few microseconds: long enough to hide a chunk's cost, and short beside a wake-up. */
  CHUNK_GROWTH = 8,     /* A quick chunk says little about the indices far beyond it. */
  ALIGNED_INDICES = 16, /* Cuts at multiples of this spare vectorised bodies their remainder loops. */
};

/* One thread's way through the range that it began with, or stole. */
typedef struct walker {
  filch_split split; /* A copy, so that thieves do not share a cache line with the caller's stack. */
  bool has_thieves;
  size_t next;      /* By time: the first index that has not run. Those up to the current range are put off. */
  size_t allowance; /* By time: the largest chunk for now. */
  size_t timed_indices;
  uint64_t timed_since;
} walker;

typedef struct half {
  filch_detail_record head;
  const filch_split *split;
  size_t begin, end;
  char *accumulators; /* A folding thief's, with its result first. Null if it had no memory, and so did nothing. */
} half;

static void walk(walker *self, size_t begin, size_t end, void *accumulator, char *spares);

static size_t min_size(size_t left, size_t right) { return left < right ? left : right; }
static size_t max_size(size_t left, size_t right) { return left > right ? left : right; }

/* ---- Chunks by time ---- */

static void retime(walker *self) {
  const uint64_t now = filch_clock_ticks();
  const uint64_t elapsed = now - self->timed_since;
  const size_t largest = self->split.largest;
  if (elapsed < CHUNK_TICKS / CHUNK_GROWTH && self->timed_indices >= self->allowance / 2) {
    self->allowance = self->allowance < largest / CHUNK_GROWTH ? self->allowance * CHUNK_GROWTH : largest;
  } else {
    const uint64_t affordable = min_size(self->timed_indices, UINT32_MAX) * (uint64_t)CHUNK_TICKS / (elapsed | 1);
    const uint64_t cautious = affordable / CHUNK_GROWTH < self->allowance ? affordable : self->allowance * CHUNK_GROWTH;
    self->allowance = cautious < largest ? max_size((size_t)cautious, 1) : largest;
  }
  self->timed_since = now;
  self->timed_indices = 0;
}

/* At the largest size the clock is not worth reading, until hungry thieves suggest that chunks have become slow. */
static void run_up_to(walker *self, size_t end) {
  if (self->next == end) return;
  self->split.body(self->next, end, self->split.context);
  self->timed_indices += end - self->next;
  self->next = end;
  const bool is_asked = atomic_load_explicit(&filch_detail_cursor_v1.pop_limit, memory_order_relaxed) == INT64_MAX;
  if (self->allowance < self->split.largest || is_asked) retime(self);
}

/* Halving leaves a run of ever larger ranges, which a grown allowance takes as one chunk: but never at the price of
 * waiting for a thief with work put off. */
static bool may_put_off(const walker *self, const half *right) {
  return right->end - self->next <= self->allowance &&
         right->head.end > atomic_load_explicit(&filch_detail_cursor_v1.pop_limit, memory_order_relaxed);
}

/* ---- The walk ---- */

static bool is_chunk(const walker *self, size_t begin, size_t end) {
  const filch_split *const split = &self->split;
  if (split->chunking == FILCH_CHUNK_BY_TIME) return end - self->next <= self->allowance;
  if (split->chunking == FILCH_CHUNK_BY_GRAIN) return end - begin <= split->largest;
  return end - begin <= max_size(min_size((begin - split->begin) >> split->taper_shift, split->largest), 1);
}

static size_t middle_of(const filch_split *split, size_t begin, size_t end) {
  const size_t length = end - begin;
  if (split->chunking == FILCH_CHUNK_BY_GRAIN) return begin + ((length - 1) / split->largest + 1) / 2 * split->largest;
  const size_t middle = begin + length / 2;
  const bool aligns = split->chunking == FILCH_CHUNK_BY_TIME && length >= (size_t)3 * ALIGNED_INDICES;
  return aligns ? (middle + ALIGNED_INDICES / 2) / ALIGNED_INDICES * ALIGNED_INDICES : middle;
}

static void walk_whole(const filch_split *split, bool has_thieves, size_t begin, size_t end, void *accumulator,
                       char *spares) {
  walker self = {.split = *split, .has_thieves = has_thieves, .next = begin, .allowance = 1};
  const bool is_timed = split->chunking == FILCH_CHUNK_BY_TIME;
  if (is_timed) self.timed_since = filch_clock_ticks();
  walk(&self, begin, end, accumulator, spares);
  if (is_timed && self.next != end) self.split.body(self.next, end, self.split.context);
}

static void run_stolen_half(filch_detail_record *record) {
  half *const stolen = (half *)record;
  const filch_folding *const folding = stolen->split->folding;
  if (folding == NULL) {
    walk_whole(stolen->split, true, stolen->begin, stolen->end, NULL, NULL);
    return;
  }
  char *const accumulators =
      filch_allocate_accumulators(1 + filch_split_height(stolen->end - stolen->begin), folding->size);
  stolen->accumulators = accumulators;
  if (accumulators == NULL) return;
  memcpy(accumulators, folding->identity, folding->size);
  walk_whole(stolen->split, true, stolen->begin, stolen->end, accumulators, accumulators + folding->size);
}

static void merge_half(walker *self, const half *right, bool is_ours, void *accumulator, char *spares) {
  const filch_folding *const folding = self->split.folding;
  if (!is_ours && right->accumulators != NULL) {
    folding->merge(accumulator, right->accumulators, self->split.context);
    free(right->accumulators);
    return;
  }
  memcpy(spares, folding->identity, folding->size);
  walk(self, right->begin, right->end, spares, spares + folding->size);
  folding->merge(accumulator, spares, self->split.context);
}

static void walk(walker *self, size_t begin, size_t end, void *accumulator, char *spares) {
  const filch_split *const split = &self->split;
  if (split->stop != NULL && begin > atomic_load_explicit(split->stop, memory_order_relaxed)) {
    if (self->next == begin) self->next = end; /* Otherwise what was put off must still run. */
    return;
  }
  if (is_chunk(self, begin, end)) {
    if (split->folding != NULL) {
      split->folding->fold(begin, end, accumulator, split->context);
    } else if (split->chunking != FILCH_CHUNK_BY_TIME) {
      split->body(begin, end, split->context);
    }
    return;
  }

  half right = {.split = split, .begin = middle_of(split, begin, end), .end = end};
  if (self->has_thieves) filch_detail_spawn(&right.head, run_stolen_half);
  walk(self, begin, right.begin, accumulator, spares);
  if (split->chunking == FILCH_CHUNK_BY_TIME && !may_put_off(self, &right)) run_up_to(self, right.begin);
  const bool is_ours = !self->has_thieves || filch_detail_sync(&right.head);

  if (split->folding != NULL) {
    merge_half(self, &right, is_ours, accumulator, spares);
  } else if (is_ours) {
    walk(self, right.begin, end, NULL, NULL);
  } else if (split->chunking == FILCH_CHUNK_BY_TIME) {
    run_up_to(self, right.begin);
    self->next = end;
  }
}

/* ---- Entry ---- */

filch_split filch_split_for(size_t begin, size_t end, size_t grain, filch_loop_body body, void *context) {
  filch_split split = {.begin = begin, .end = end, .largest = grain, .body = body, .context = context};
  if (grain != FILCH_AUTO_GRAIN) return split;
  /* A chunk that turns out heavy runs serially, so it is a small share of the loop: as small as trivial bodies allow.
   */
  const size_t length = end - begin;
  split.chunking = FILCH_CHUNK_BY_TIME;
  split.largest = min_size(length / 3 + 1, max_size(4096, length / 1024));
  return split;
}

size_t filch_split_height(size_t length) { return (size_t)(64 - __builtin_clzll(length)); }

static void walk_from_start(const filch_split *split, bool has_thieves) {
  const filch_folding *const folding = split->folding;
  walk_whole(split, has_thieves, split->begin, split->end, folding != NULL ? folding->result : NULL,
             folding != NULL ? folding->spares : NULL);
}

static void walk_with_thieves(void *split) { walk_from_start(split, true); }

void filch_split_run(const filch_split *split) {
  const filch_member *const self = filch_member_with_thieves();
  if (self == NULL && split->chunking == FILCH_CHUNK_BY_TIME) {
    split->body(split->begin, split->end, split->context);
  } else if (self == NULL ||
             atomic_load_explicit(&filch_own_scope(self)->float_mode, memory_order_relaxed) == filch_float_mode_get()) {
    walk_from_start(split, self != NULL);
  } else { /* Thieves take their floating-point mode from the scope, so the loop needs one of its own. */
    filch_split copy = *split;
    filch_context_run(filch_context_get(), walk_with_thieves, &copy);
  }
}
