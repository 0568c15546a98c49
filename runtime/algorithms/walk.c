#include "runtime/algorithms/walk.h"

#include "runtime/algorithms/accumulators.h"
#include "runtime/algorithms/tuning.h"
#include "runtime/observe/hooks.h"
#include "runtime/platform/clock.h"
#include "runtime/scheduler/task.h"

/* The right side of a cut, as a task. */
typedef struct part {
  filch_detail_record head;
  const filch_split *split;
  _Atomic bool *is_robbed; /* Null unless its owner wants to know. */
  size_t begin, end;       /* Without a folding, a thief that has run the part leaves it empty. */
  char *accumulators;      /* A folding thief's, with its result first. Null if it had no memory, and so did nothing. */
} part;

/* Near the beginning of the range, lengths are limited by their distance from it. */
static size_t tapered(const filch_split *split, size_t begin, size_t most) {
  const size_t length = (begin - split->begin) >> split->taper_shift;
  if (length > most) return most;
  return length > 0 ? length : 1;
}

static size_t longest_chunk(const filch_walker *self, size_t begin) {
  const filch_split *const split = self->split;
  if (split->chunking == FILCH_CHUNK_BY_TIME) return self->timer.allowance;
  if (split->chunking == FILCH_CHUNK_BY_GRAIN) return split->largest;
  return tapered(split, begin, split->largest);
}

static size_t cut_of(const filch_walker *self, size_t begin, size_t end) {
  const filch_split *const split = self->split;
  const size_t length = end - begin;
  if (split->chunking == FILCH_CHUNK_BY_GRAIN) return begin + ((length - 1) / split->largest + 1) / 2 * split->largest;
  if (split->chunking == FILCH_CHUNK_BY_POSITION) return begin + length / 2;
  /* A walk starts with one index, so its first chunks come sooner if the cuts towards that index take an eighth:
   * stream-1e4 is a quarter slower with halves. The cuts also keep a chunk to about eight times all before it. */
  const bool is_leftmost = begin == self->begin;
  const bool is_whole = is_leftmost && end == self->end;
  if (is_leftmost && !is_whole && !self->is_timed) return begin + self->timer.allowance;
  size_t left = length / 2 + (is_whole ? self->head_start : 0);
  if (is_leftmost && !is_whole) left = (length + 7) / 8;
  return left >= FILCH_ALIGNED_INDICES
             ? (begin + left + FILCH_ALIGNED_INDICES / 2) & ~(size_t)(FILCH_ALIGNED_INDICES - 1)
             : begin + left;
}

void filch_walker_start_timing(filch_walker *self) {
  self->is_timed = true;
  self->timer = (filch_chunk_timer){.allowance = 1, .since = filch_clock_ticks()};
}

/* Each chunk of a search writes one cache line that all its threads share, so more workers need longer chunks. */
static void lengthen_search_chunks(filch_walker *self) {
  const size_t factor = FILCH_SEARCH_CHUNK_FACTOR + filch_self.member->runtime->worker_count / FILCH_SEARCH_WORKERS;
  const size_t largest = self->split->largest;
  self->timer.allowance = self->timer.allowance > largest / factor ? largest : self->timer.allowance * factor;
}

/* Once chunks have reached their largest size, the clock is read only if a thief has asked for work, which suggests
 * that they have become slow. */
static void time_chunk(filch_walker *self, size_t length) {
  const bool is_asked = FILCH_DETAIL_LOAD_LIMIT(&filch_detail_cursor_v1.pop_limit) == INT64_MAX;
  self->timer.indices += length;
  if (!self->is_timed) {
    self->timer.allowance = self->split->largest;
    if (atomic_load_explicit(&self->is_robbed, memory_order_relaxed)) filch_walker_start_timing(self);
  } else if (self->timer.allowance < self->split->largest || is_asked) {
    filch_chunk_timer_update(&self->timer, self->split->largest);
    if (self->split->stop != NULL) lengthen_search_chunks(self);
  }
}

static inline void start_accumulator(const filch_folding *folding, char *accumulator) {
  filch_fill_with_identity(accumulator, folding->size, folding->identity, folding->period);
}

static void walk_stolen_part(part *stolen) {
  filch_split split = *stolen->split; /* So as not to share a cache line with its owner's stack. */
  filch_walker self = {.split = &split, .begin = stolen->begin, .end = stolen->end, .has_thieves = true};
  if (split.folding == NULL) {
    if (split.admission != NULL && !split.admission->admit(split.admission)) return;
    if (stolen->is_robbed != NULL) atomic_store_explicit(stolen->is_robbed, true, memory_order_relaxed);
    if (split.chunking == FILCH_CHUNK_BY_TIME) filch_walker_start_timing(&self);
    filch_walk(&self, self.begin, self.end, NULL, NULL);
    stolen->begin = self.end;
    return;
  }
  const filch_folding folding = *split.folding; /* Likewise. */
  split.folding = &folding;
  const size_t size = folding.size;
  char *const accumulators = filch_allocate_accumulators(1 + filch_split_height(&split, self.end - self.begin), size);
  stolen->accumulators = accumulators;
  if (accumulators == NULL) return;
  start_accumulator(&folding, accumulators);
  filch_walk(&self, self.begin, self.end, accumulators, accumulators + size);
}

static const char *run_stolen_part(filch_detail_record *record) {
  part *const stolen = (part *)record;
  walk_stolen_part(stolen);
  if (filch_is_observed()) filch_observe_name_task(filch_split_function(stolen->split));
  return NULL;
}

static void merge_part(filch_walker *self, const part *right, void *accumulator, char *spares) {
  const filch_folding *const folding = self->split->folding;
  if (right->accumulators != NULL) {
    folding->merge(accumulator, right->accumulators, self->split->context);
    free(right->accumulators);
    return;
  }
  start_accumulator(folding, spares);
  filch_walk(self, right->begin, right->end, spares, spares + folding->size);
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
    start_accumulator(folding, spares);
    FILCH_DETAIL_CHECK_CALL(folding->fold(begin, middle, accumulator, split->context));
    FILCH_DETAIL_CHECK_CALL(folding->fold(middle, end, spares, split->context));
    folding->merge(accumulator, spares, split->context);
  } else {
    fold_unshared(split, begin, end, accumulator, spares);
  }
}

/* Makes the same chunks and merges as filch_walk() does by position, without the spawns. The range is more than a
 * chunk, and lies beyond the taper. */
static void fold_unshared(const filch_split *split, size_t begin, size_t end, void *accumulator, char *spares) {
  const filch_folding *const folding = split->folding;
  const size_t middle = begin + (end - begin) / 2;
  fold_half(split, begin, middle, accumulator, spares);
  start_accumulator(folding, spares);
  fold_half(split, middle, end, spares, spares + folding->size);
  folding->merge(accumulator, spares, split->context);
}

void filch_walk(filch_walker *self, size_t begin, size_t end, void *accumulator, char *spares) {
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
    if (spares != NULL && end - begin <= split->unshared && end - begin <= tapered(split, begin, SIZE_MAX)) {
      fold_unshared(split, begin, end, accumulator, spares);
      return;
    }
    const size_t cut = cut_of(self, begin, end);
    part right = {.split = split, .is_robbed = self->is_timed ? NULL : &self->is_robbed, .begin = cut, .end = end};
    if (self->has_thieves) filch_detail_spawn(&right.head, run_stolen_part);
    filch_walk(self, begin, cut, accumulator, spares);
    const bool is_ours = !self->has_thieves || filch_sync_or_take_back(&right.head);
    if (spares != NULL) {
      merge_part(self, &right, accumulator, spares);
      return;
    }
    if (!is_ours && right.begin == end) return;
    begin = right.begin;
  }
}
