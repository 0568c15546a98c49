/* A profiled loop. Its chunks all start from one point, however the range was cut and whichever threads took them. */
#include "runtime/algorithms/split.h"
#include "runtime/observe/strand.h"

typedef struct profiled_loop {
  const filch_split *split;
  filch_site_key site;
  filch_path start;
  filch_join_point chunks, merges;
  _Atomic size_t merge_count;
} profiled_loop;

static void run_body(size_t begin, size_t end, void *context) {
  profiled_loop *const loop = context;
  filch_frame frame;
  filch_frame_begin(&frame, loop->start);
  loop->split->body(begin, end, loop->split->context);
  filch_join_point_add(&loop->chunks, filch_frame_end(&frame, loop->site));
}

static void run_fold(size_t begin, size_t end, void *accumulator, void *context) {
  profiled_loop *const loop = context;
  filch_frame frame;
  filch_frame_begin(&frame, loop->start);
  loop->split->folding->fold(begin, end, accumulator, loop->split->context);
  filch_join_point_add(&loop->chunks, filch_frame_end(&frame, loop->site));
}

static void run_merge(void *left, void *right, void *context) {
  profiled_loop *const loop = context;
  const filch_merge merge = loop->split->folding->merge;
  const filch_site_key site = {.kind = FILCH_SITE_MERGE, .function = (uintptr_t)merge};
  filch_frame frame;
  filch_frame_begin(&frame, loop->start);
  merge(left, right, loop->split->context);
  filch_join_point_add(&loop->merges, filch_frame_end(&frame, site));
  atomic_fetch_add_explicit(&loop->merge_count, 1, memory_order_relaxed);
}

/* The merges form a balanced tree after the chunks, so a path meets one on each level. */
static filch_branch whole_loop(profiled_loop *loop) {
  filch_branch whole = filch_join_point_take(&loop->chunks);
  const size_t merge_count = atomic_load_explicit(&loop->merge_count, memory_order_relaxed);
  if (merge_count == 0) return whole;
  const filch_branch merges = filch_join_point_take(&loop->merges);
  const int64_t longest_ns = merges.end.ns - loop->start.ns;
  const int64_t typical_ns = merges.work_ns / (int64_t)merge_count;
  whole.end.ns += longest_ns +
                  (typical_ns < longest_ns ? typical_ns : longest_ns) * ((int64_t)filch_most_halvings(merge_count) - 1);
  whole.work_ns += merges.work_ns;
  return whole;
}

bool filch_split_run_profiled(const filch_split *split) {
  if (!filch_observe_pause()) return false;
  if (split->chunking == FILCH_CHUNK_BY_TIME) filch_observe_demand();
  const bool is_named = filch_split_function(split) == split->identity;
  profiled_loop loop = {.split = split,
                        .site = {.kind = FILCH_SITE_LOOP, .function = is_named ? split->identity : 0},
                        .start = filch_strand_fork()};
  filch_split measured = *split;
  measured.body = run_body;
  measured.context = &loop;
  filch_folding folding;
  if (split->folding != NULL) {
    folding = *split->folding;
    folding.fold = run_fold;
    folding.merge = run_merge;
    measured.folding = &folding;
  }
  filch_split_run(&measured);
  filch_strand_join(whole_loop(&loop));
  filch_observe_resume();
  return true;
}
