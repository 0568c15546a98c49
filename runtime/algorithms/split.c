/* How a loop starts: alone, by a broadcast, or on the caller with thieves to follow. */
#include "runtime/algorithms/split.h"

#include <filch/context.h>

#include "runtime/algorithms/small_loop.h"
#include "runtime/algorithms/tuning.h"
#include "runtime/algorithms/walk.h"
#include "runtime/lifecycle/default_runtime.h"
#include "runtime/observe/hooks.h"
#include "runtime/scheduler/broadcast.h"
#include "runtime/scheduler/sleep.h"

static uint16_t key_of(const filch_split *split) {
  return filch_loop_key(split->identity, split->items > 0 ? split->items : split->end - split->begin);
}

/* ---- The automatic grain ---- */

static void walk_briefly(filch_walker *self, const filch_loop_plan *plan) {
  const size_t length = self->end - self->begin;
  /* The first few indices still go alone. If they have turned heavy, thieves have time to take all the others. */
  self->timer.allowance = length < 256 ? 1 : 8;
  const uint64_t began = length >= FILCH_LARGE_CHUNK || self->split->items > 0 ? filch_clock_ticks() : 0;
  filch_walk(self, self->begin, self->end, NULL, NULL);
  if (!atomic_load_explicit(&self->is_robbed, memory_order_relaxed)) return;
  /* One late steal is no sign that the loop has grown, and starting afresh would cost it more than the steal did. */
  if (began != 0) {
    filch_remember_loop(plan, filch_clock_ticks() - began);
  } else {
    filch_forget_loop(plan->key);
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
  const shared_loop loop = *(const shared_loop *)argument; /* A copy shares no cache line with the sender's stack. */
  filch_walker self = {.split = &loop.split,
                       .begin = start_of_share(&loop, share),
                       .end = start_of_share(&loop, share + 1),
                       .has_thieves = true};
  filch_walker_start_timing(&self);
  const uint64_t began = self.timer.since;
  if (loop.split.is_small)
    self.end = filch_run_unless_heavy(self.begin, self.end, loop.split.body, loop.split.context, began);
  if (self.begin < self.end) filch_walk(&self, self.begin, self.end, NULL, NULL);
  if (filch_is_observed()) filch_observe_name_task(filch_split_function(&loop.split));
  return filch_clock_ticks() - began;
}

/* False if thieves are to split the loop instead. They do if it has an admission: a share cannot be given back. */
__attribute__((noinline)) static bool broadcast(const filch_split *split, const filch_loop_plan *plan) {
  filch_member *const self = filch_self.member;
  const size_t length = split->end - split->begin;
  uint32_t shares = plan->shares;
  if (shares > self->runtime->worker_count) shares = self->runtime->worker_count;
  if (shares > self->runtime->placement.parallelism) shares = self->runtime->placement.parallelism;
  if (shares > length) shares = (uint32_t)length;
  if (shares < 2 || split->admission != NULL) return false;
  _Alignas(64) shared_loop loop = {*split, shares};
  uint64_t ticks = 0;
  if (!filch_broadcast_run(self, shares, walk_share, &loop, &ticks)) return false;
  filch_remember_loop(plan, ticks);
  return true;
}

static void walk_by_time(filch_walker *self, filch_split *split) {
  const size_t length = split->end - split->begin;
  filch_loop_plan plan = filch_plan_loop(key_of(split), length);
  if (split->is_small && plan.shares < 2) plan.shares = 2;
  split->largest = plan.largest;
  /* A search may have been quick only because it stopped early. */
  if (plan.is_brief && !split->is_small && split->stop == NULL) {
    walk_briefly(self, &plan);
  } else if (broadcast(split, &plan)) {
    return;
  } else {
    self->head_start = plan.head_start;
    filch_walker_start_timing(self);
    const uint64_t start = self->timer.since;
    filch_walk(self, split->begin, split->end, NULL, NULL);
    filch_remember_loop(&plan, filch_clock_ticks() - start);
  }
  /* The loop's spawns set a worker searching. If that worker has given up, it has waited out a long chunk. */
  if (filch_self.member != NULL && filch_searchers_have_given_up(filch_self.member->runtime)) {
    filch_distrust_loop(&plan);
  }
}

/* ---- Other loops ---- */

/* The chunks are fixed, so that results repeat, and there are enough of them for heavy indices on many workers. If the
 * loop was quick last time, runs of its chunks go unshared. */
static void fold_by_position(filch_walker *self, filch_split *split) {
  const filch_folding *const folding = split->folding;
  if (!self->has_thieves) {
    split->unshared = SIZE_MAX;
    filch_walk(self, split->begin, split->end, folding->result, folding->spares);
    return;
  }
  const filch_loop_plan plan = filch_plan_loop(key_of(split), split->end - split->begin);
  split->unshared = plan.unshared;
  const uint64_t start = filch_clock_ticks();
  filch_walk(self, split->begin, split->end, folding->result, folding->spares);
  filch_remember_loop(&plan, filch_clock_ticks() - start);
}

static void walk_from_start(filch_split *split, bool has_thieves) {
  filch_walker self = {.split = split, .begin = split->begin, .end = split->end, .has_thieves = has_thieves};
  if (split->chunking == FILCH_CHUNK_BY_TIME) {
    walk_by_time(&self, split);
  } else if (split->chunking == FILCH_CHUNK_BY_POSITION) {
    fold_by_position(&self, split);
  } else if (split->folding != NULL) {
    filch_walk(&self, split->begin, split->end, split->folding->result, split->folding->spares);
  } else {
    filch_walk(&self, split->begin, split->end, NULL, NULL);
  }
}

static void walk_with_thieves(void *split) { walk_from_start(split, true); }

void filch_split_run(filch_split *split) {
  if (filch_is_profiling() && filch_split_run_profiled(split)) return;
  const filch_member *const self = filch_member_with_thieves();
  if (self == NULL && split->chunking == FILCH_CHUNK_BY_TIME) {
    FILCH_DETAIL_CHECK_CALL(split->body(split->begin, split->end, split->context));
  } else if (self == NULL || filch_spawns_inherit_float_mode(self)) {
    walk_from_start(split, self != NULL);
  } else { /* Thieves take their floating-point mode from the scope, so the loop needs one of its own. */
    filch_context_run(filch_context_get(), walk_with_thieves, split);
  }
}
