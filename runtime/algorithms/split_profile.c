/* A profiled loop. Its chunks all start from one point, however the range was cut and whichever threads took them. */
#include "runtime/algorithms/split.h"
#include "runtime/observe/outline.h"
#include "runtime/observe/thread_profile.h"

/* The loop's chunks, or its merges. */
typedef struct branches {
  filch_site_key site;
  filch_join_point join_point;
  _Atomic int64_t count, total_ns;
} branches;

typedef struct profiled_loop {
  const filch_split *split;
  filch_path start;
  branches chunks, merges;
} profiled_loop;

static void end_branch(const profiled_loop *loop, branches *all, filch_frame *frame) {
  const filch_branch branch = filch_frame_end(frame, all->site);
  filch_join_point_add(&all->join_point, branch);
  atomic_fetch_add_explicit(&all->count, 1, memory_order_relaxed);
  atomic_fetch_add_explicit(&all->total_ns, branch.end.ns - loop->start.ns, memory_order_relaxed);
}

/* These read the loop before they start the clock. Other threads write beside it, so it is often a cache miss. */
static void run_body(size_t begin, size_t end, void *context) {
  profiled_loop *const loop = context;
  const filch_loop_body body = loop->split->body;
  void *const user_context = loop->split->context;
  filch_frame frame;
  filch_frame_begin(&frame, loop->start);
  body(begin, end, user_context);
  end_branch(loop, &loop->chunks, &frame);
}

static void run_fold(size_t begin, size_t end, void *accumulator, void *context) {
  profiled_loop *const loop = context;
  const filch_fold fold = loop->split->folding->fold;
  void *const user_context = loop->split->context;
  filch_frame frame;
  filch_frame_begin(&frame, loop->start);
  fold(begin, end, accumulator, user_context);
  end_branch(loop, &loop->chunks, &frame);
}

static void run_merge(void *left, void *right, void *context) {
  profiled_loop *const loop = context;
  const filch_merge merge = loop->split->folding->merge;
  void *const user_context = loop->split->context;
  filch_frame frame;
  filch_frame_begin(&frame, loop->start);
  merge(left, right, user_context);
  end_branch(loop, &loop->merges, &frame);
}

static filch_siblings siblings_of(const profiled_loop *loop, const branches *all, filch_branch joined) {
  return (filch_siblings){.site = all->site,
                          .count = atomic_load_explicit(&all->count, memory_order_relaxed),
                          .total_ns = atomic_load_explicit(&all->total_ns, memory_order_relaxed),
                          .longest_ns = joined.end.ns - loop->start.ns,
                          .is_cut_by_time = loop->split->chunking == FILCH_CHUNK_BY_TIME};
}

/* The merges form a balanced tree after the chunks, so a path meets one on each level. */
static void sync_loop(profiled_loop *loop) {
  filch_branch whole = filch_join_point_take(&loop->chunks.join_point);
  const filch_branch merged = filch_join_point_take(&loop->merges.join_point);
  filch_siblings chunks = siblings_of(loop, &loop->chunks, whole);
  const filch_siblings merges = siblings_of(loop, &loop->merges, merged);
  if (merges.count > 0) {
    const int64_t typical_ns = (merges.total_ns - merges.longest_ns) / filch_later(merges.count - 1, 1);
    whole.end.ns += merges.longest_ns + typical_ns * ((int64_t)filch_most_halvings((size_t)merges.count) - 1);
    whole.work_ns += merged.work_ns;
  }
  filch_strand_sync(whole);
  chunks.site.function = loop->split->identity; /* A loop that has no row needs a history too. */
  filch_outline_add_siblings(chunks);
  filch_outline_add_siblings(merges);
}

bool filch_split_run_profiled(const filch_split *split) {
  if (!filch_observe_pause()) return false;
  const bool is_named = filch_split_function(split) == split->identity;
  profiled_loop loop = {.split = split,
                        .start = filch_strand_spawn(),
                        .chunks.site = {.kind = FILCH_SITE_LOOP, .function = is_named ? split->identity : 0}};
  if (split->chunking == FILCH_CHUNK_BY_TIME) filch_observe_automatic_grain();
  if (split->chunking != FILCH_CHUNK_BY_GRAIN) filch_mark_site_automatic(loop.chunks.site);
  filch_split measured = *split;
  measured.body = run_body;
  measured.context = &loop;
  filch_folding folding;
  if (split->folding != NULL) {
    loop.merges.site = (filch_site_key){.kind = FILCH_SITE_MERGE, .function = (uintptr_t)split->folding->merge};
    folding = *split->folding;
    folding.fold = run_fold;
    folding.merge = run_merge;
    measured.folding = &folding;
  }
  filch_split_run(&measured);
  sync_loop(&loop);
  filch_observe_resume();
  return true;
}
