/* Schedules typed loops and reductions. <filch/detail/typed_reduction.h> fixes the order of a reduction's arithmetic.
 */
#include <filch/typed_loop.h>

#include "runtime/algorithms/accumulators.h"
#include "runtime/algorithms/auto_grain.h"
#include "runtime/algorithms/small_loop.h"
#include "runtime/algorithms/split.h"
#include "runtime/lifecycle/default_runtime.h"
#include "runtime/scheduler/observer.h"

enum { LINE_BYTES = 64, MOST_STACK_BYTES = 4096, MOST_PREFETCHED_BYTES = 16384 };

void filch_detail_for(size_t count, size_t grain, filch_loop_body chunk, void *frame, uintptr_t function) {
  if (grain == FILCH_AUTO_GRAIN) {
    filch_run_typed_loop(filch_choose_sharing(filch_loop_key(function, count)), count, count, chunk, frame, function);
    return;
  }
  filch_split split = filch_split_for(0, count, grain, function, chunk, frame);
  filch_split_run(&split);
}

/* ---- Reductions ---- */

/* A reduction, or one block of it, as an automatic loop that saves a value for each block or for each index. */
typedef struct saving_loop {
  const filch_detail_reduction *steps;
  const void *frame;
  uintptr_t function;
  size_t first, count;  /* In offsets from the frame's index. */
  uint32_t block_shift; /* 0 if the range is one block. */
  bool saves_blocks;
  bool is_slow;
  filch_sharing sharing;
  char *values;
} saving_loop;

static bool save_and_fold(saving_loop *loop, void *result);

static size_t pieces_of(uintptr_t function, size_t count) {
  return filch_history_pieces(filch_history_of(filch_loop_key(function, count)));
}

static size_t block_count(const saving_loop *loop) { return ((loop->count - 1) >> loop->block_shift) + 1; }

/* How many indices those blocks have. */
static size_t length_of_blocks(const saving_loop *loop, size_t begin, size_t end) {
  return (end == block_count(loop) ? loop->count : end << loop->block_shift) - (begin << loop->block_shift);
}

static void save_items(size_t begin, size_t end, void *context) {
  const saving_loop *const loop = context;
  loop->steps->save_items(loop->frame, loop->first + begin, end - begin, loop->values + begin * loop->steps->size);
}

/* Whether a slow loop's block, which is a whole chunk, should be shared index by index. The first block always is, in
 * case it holds all the work. Another is if it is this thread's last work, and blocks have not proved brief. */
static bool is_worth_sharing(const saving_loop *loop, size_t block, size_t length) {
  return block == 0 || (!filch_has_queued_tasks() && pieces_of(loop->function, length) > 1);
}

static void save_blocks(size_t begin, size_t end, void *context) {
  const saving_loop *const loop = context;
  const size_t first = begin << loop->block_shift;
  const size_t count = length_of_blocks(loop, begin, end);
  char *const values = loop->values + begin * loop->steps->size;
  if (loop->is_slow && end - begin == 1 && is_worth_sharing(loop, begin, count)) {
    saving_loop block = {
        .steps = loop->steps, .frame = loop->frame, .function = loop->function, .first = first, .count = count};
    if (save_and_fold(&block, values)) return;
  }
  loop->steps->save_blocks(loop->frame, first, count, (size_t)1 << loop->block_shift, values);
}

static void save(saving_loop *loop, size_t count) {
  filch_run_typed_loop(loop->sharing, count, loop->count, loop->saves_blocks ? save_blocks : save_items, loop,
                       loop->function);
  if (loop->sharing == FILCH_SHARE_NOTHING) return;
  /* The values may lie in many cores' caches, and the misses should overlap. */
  for (size_t byte = 0; byte < count * loop->steps->size && byte < MOST_PREFETCHED_BYTES; byte += LINE_BYTES) {
    __builtin_prefetch(loop->values + byte);
  }
}

static void fold(const saving_loop *loop, void *result) {
  const size_t size = loop->steps->size;
  const size_t count = block_count(loop);
  for (size_t block = 0; loop->block_shift > 0 && !loop->saves_blocks && block < count; block++) {
    loop->steps->fold_saved(loop->values + (block << loop->block_shift) * size,
                            length_of_blocks(loop, block, block + 1), loop->values + block * size);
  }
  loop->steps->fold_saved(loop->values, count, result);
}

/* False, having called nothing, if there is no memory for the values. */
static bool save_and_fold(saving_loop *loop, void *result) {
  const size_t size = loop->steps->size;
  const size_t count = loop->saves_blocks ? block_count(loop) : loop->count;
  const bool fits = size <= LINE_BYTES && count * size <= MOST_STACK_BYTES;
  /* Whole cache lines, since other threads write them. No more than is needed, since reductions may nest deeply. */
  _Alignas(LINE_BYTES) char on_stack[fits ? (count * size / LINE_BYTES + 1) * LINE_BYTES : 1];
  loop->values = fits ? on_stack : filch_allocate_accumulators(count, size);
  if (loop->values == NULL) return false;
  save(loop, count);
  FILCH_DETAIL_CHECK_CALL(fold(loop, result));
  if (!fits) free(loop->values);
  loop->values = NULL;
  return true;
}

/* Workers may finish up to a block apart. Saving single indices avoids that, but leaves the caller to fold them all. */
static bool are_blocks_too_coarse(const saving_loop *loop, const filch_loop_history *history) {
  if (history->pieces == 0) return loop->count <= FILCH_MOST_UNKNOWN_ITEMS;
  return (size_t)history->shares * FILCH_PIECE_TICKS / block_count(loop) / FILCH_SAVED_ITEM_TICKS > loop->count;
}

bool filch_detail_reduce(const filch_detail_reduction *steps, const void *frame, size_t count, void *result,
                         uintptr_t function, size_t *trivial_count) {
  if (filch_member_with_thieves() == NULL && !filch_is_profiling()) {
    *trivial_count = count <= FILCH_DETAIL_SHORT_RANGE ? count : 0;
    return false;
  }
  filch_sharing sharing = filch_choose_sharing(filch_loop_key(function, count));
  *trivial_count = sharing == FILCH_SHARE_NOTHING_UNTIMED ? count : 0;
  if (sharing == FILCH_SHARE_NOTHING_UNTIMED) sharing = FILCH_SHARE_NOTHING; /* The header makes the untimed calls. */

  saving_loop loop = {.steps = steps, .frame = frame, .function = function, .count = count, .sharing = sharing};
  if (count > FILCH_DETAIL_SHORT_RANGE) {
    const filch_loop_history *const history = filch_history_of(filch_loop_key(function, count));
    loop.block_shift = filch_detail_block_shift(count);
    loop.saves_blocks = !are_blocks_too_coarse(&loop, history);
    loop.is_slow = filch_history_pieces(history) >= FILCH_CAUTIOUS_PIECES;
  }
  return save_and_fold(&loop, result);
}
