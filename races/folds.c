/* Reduce, accumulate and scan. The library's own code drives them, through callbacks that make the branches. */
#include <filch/reduce.h>
#include <string.h>

#include "races/access.h"
#include "races/loop.h"

/* An accumulator may own memory, so two folds are parallel only if each has its own. Up to the first size every index
 * gets one. Larger ones are limited to the second size in all, unless that leaves fewer than the virtual workers. */
enum { SMALL_ACCUMULATOR = 256, ACCUMULATOR_BUDGET = 64 << 20 };

typedef struct folding {
  loop loop;
  timeline *timeline;
  filch_fold fold, write;
  filch_merge merge;
  void *context;
  size_t size;
  /* For a reduction: what precedes each accumulator that is yet to be merged. The library works depth first. */
  size_t depth;
  strand_set *pending;
} folding;

/* ---- Reduce ---- */

static void fold_leaf(size_t begin, size_t end, void *accumulator, void *context) {
  folding *const self = context;
  forget(self->loop.checker, accumulator, self->size);
  branch step;
  begin_index(&self->loop, &step);
  CALL_FROM_LIBRARY(self->timeline, self->fold(begin, end, accumulator, self->context));
  self->pending[self->depth] = (strand_set){0};
  end_step(&self->loop, &step, &self->pending[self->depth++]);
}

static void merge_newest(void *left, void *right, void *context) {
  folding *const self = context;
  const strand_set *const second = &self->pending[--self->depth];
  strand_set *const first = &self->pending[self->depth - 1];
  branch step;
  begin_step(&self->loop, &step);
  set_join(&step.known, first);
  set_join(&step.known, second);
  set_drop(second);
  CALL_FROM_LIBRARY(self->timeline, self->merge(left, right, self->context));
  end_step(&self->loop, &step, first);
  forget(self->loop.checker, right, self->size);
}

static size_t affordable_accumulators(size_t size) {
  if (size <= SMALL_ACCUMULATOR) return SIZE_MAX;
  return ACCUMULATOR_BUDGET / size > VIRTUAL_WORKERS ? ACCUMULATOR_BUDGET / size : VIRTUAL_WORKERS;
}

WRAP(filch_status, filch_parallel_reduce, size_t begin, size_t end, size_t grain, void *accumulator, size_t size,
     filch_fold fold, filch_merge merge, void *context);

static filch_status reduce(folding *self, uintptr_t caller, size_t begin, size_t end, size_t grain, void *accumulator) {
  if (grain == FILCH_AUTO_GRAIN) grain = (end - begin - 1) / affordable_accumulators(self->size) + 1;
  check_range(accumulator, self->size, caller, true, ACCESS_PLAIN);
  self->pending = allocate((size_t)(66 - __builtin_clzll(end - begin)) * sizeof *self->pending);
  begin_loop(&self->loop, FORK_LOOP, caller, axis_of(begin, end, grain));
  enter_library(self->timeline);
  const filch_status status =
      REAL(filch_parallel_reduce)(begin, end, grain, accumulator, self->size, fold_leaf, merge_newest, self);
  leave_library(self->timeline);
  if (self->depth > 0) set_drop(self->pending);
  deallocate(self->pending);
  end_loop(&self->loop);
  check_range(accumulator, self->size, caller, true, ACCESS_PLAIN);
  return status;
}

WRAP(filch_status, filch_parallel_reduce, size_t begin, size_t end, size_t grain, void *accumulator, size_t size,
     filch_fold fold, filch_merge merge, void *context) {
  if (is_library_calling() || accumulator == NULL || fold == NULL || merge == NULL || begin >= end ||
      size > PTRDIFF_MAX) {
    return REAL(filch_parallel_reduce)(begin, end, grain, accumulator, size, fold, merge, context);
  }
  folding self = {.timeline = own_timeline(), .fold = fold, .merge = merge, .context = context, .size = size};
  return reduce(&self, CALLER, begin, end, grain, accumulator);
}

/* ---- Accumulate ---- */

typedef struct participant {
  void *accumulator;
  strand_set known;
} participant;

/* Deals the chunks in turn to several accumulators, which keeps neighbours parallel however large those are. */
static void accumulate_in_turns(folding *self, size_t begin, size_t end, participant *all, size_t count) {
  branch step;
  for (size_t turn = 0, next = 0; begin < end; begin = next, turn = (turn + 1) % count) {
    next = end_of_chunk(begin, end, self->loop.indices.grain);
    begin_index(&self->loop, &step);
    set_join(&step.known, &all[turn].known);
    FILCH_DETAIL_CHECK_CALL(self->fold(begin, next, all[turn].accumulator, self->context));
    end_step(&self->loop, &step, &all[turn].known);
  }
  strand_set folded;
  set_copy(&folded, &self->loop.ended);
  for (size_t gap = 1; gap < count; gap *= 2) {
    for (size_t i = 0; i + gap < count; i += 2 * gap) {
      begin_step(&self->loop, &step);
      set_join(&step.known, &folded);
      set_join(&step.known, &all[i].known);
      set_join(&step.known, &all[i + gap].known);
      FILCH_DETAIL_CHECK_CALL(self->merge(all[i].accumulator, all[i + gap].accumulator, self->context));
      end_step(&self->loop, &step, &all[i].known);
    }
  }
  set_drop(&folded);
}

WRAP(filch_status, filch_parallel_accumulate, size_t begin, size_t end, size_t grain, void *accumulator, size_t size,
     filch_fold fold, filch_merge merge, void *context) {
  if (is_library_calling() || accumulator == NULL || fold == NULL || merge == NULL || begin >= end ||
      size > PTRDIFF_MAX) {
    return REAL(filch_parallel_accumulate)(begin, end, grain, accumulator, size, fold, merge, context);
  }
  folding self = {.timeline = own_timeline(), .fold = fold, .merge = merge, .context = context, .size = size};
  const axis indices = axis_of(begin, end, grain);
  const size_t chunks = (end - begin - 1) / indices.grain + 1;
  if (chunks <= affordable_accumulators(size)) return reduce(&self, CALLER, begin, end, grain, accumulator);

  CHECK_WRITE(accumulator, size);
  begin_loop(&self.loop, FORK_LOOP, CALLER, indices);
  self.loop.is_chained = true;
  const size_t count = size <= ACCUMULATOR_BUDGET / VIRTUAL_WORKERS ? VIRTUAL_WORKERS : 3;
  participant *const all = allocate_zeroed(count, sizeof *all);
  all[0].accumulator = accumulator;
  for (size_t i = 1; i < count; i++) {
    all[i].accumulator = memcpy(must_have(__libc_memalign(4096, size)), accumulator, size);
    forget(self.loop.checker, all[i].accumulator, size);
  }
  accumulate_in_turns(&self, begin, end, all, count);
  for (size_t i = 0; i < count; i++) set_drop(&all[i].known);
  for (size_t i = 1; i < count; i++) {
    forget(self.loop.checker, all[i].accumulator, size);
    deallocate(all[i].accumulator);
  }
  deallocate(all);
  end_loop(&self.loop);
  return FILCH_OK;
}

/* ---- Scan. Its accumulators own nothing, so parallel branches can use the same one. ---- */

static void run_pass(folding *self, filch_fold pass, size_t begin, size_t end, void *accumulator) {
  for (size_t next = 0; begin < end; begin = next) {
    next = end_of_chunk(begin, end, self->loop.indices.grain);
    forget(self->loop.checker, accumulator, self->size);
    CALL_FROM_LIBRARY(self->timeline, RUN_INDEX(&self->loop, pass(begin, next, accumulator, self->context)));
  }
  forget(self->loop.checker, accumulator, self->size);
  if (end - self->loop.indices.first < self->loop.indices.count) return;
  end_loop(&self->loop);
  begin_loop(&self->loop, FORK_LOOP, self->loop.site.caller, self->loop.indices);
}

static void fold_chunk(size_t begin, size_t end, void *accumulator, void *context) {
  run_pass(context, ((folding *)context)->fold, begin, end, accumulator);
}

static void write_chunk(size_t begin, size_t end, void *accumulator, void *context) {
  run_pass(context, ((folding *)context)->write, begin, end, accumulator);
}

static void merge_totals(void *left, void *right, void *context) {
  const folding *const self = context;
  CALL_FROM_LIBRARY(self->timeline, self->merge(left, right, self->context));
}

WRAP(filch_status, filch_parallel_scan, size_t begin, size_t end, size_t grain, void *accumulator, size_t size,
     filch_fold fold, filch_merge merge, filch_fold write, void *context) {
  if (is_library_calling() || accumulator == NULL || fold == NULL || merge == NULL || write == NULL || begin >= end) {
    return REAL(filch_parallel_scan)(begin, end, grain, accumulator, size, fold, merge, write, context);
  }
  folding self = {
      .timeline = own_timeline(), .fold = fold, .write = write, .merge = merge, .context = context, .size = size};
  begin_loop(&self.loop, FORK_LOOP, CALLER, axis_of(begin, end, grain));
  enter_library(self.timeline);
  const filch_status status =
      REAL(filch_parallel_scan)(begin, end, grain, accumulator, size, fold_chunk, merge_totals, write_chunk, &self);
  leave_library(self.timeline);
  end_loop(&self.loop);
  return status;
}
