/* A scan in three steps: fold each block in parallel, turn the blocks' totals into prefixes on one thread, and then
 * write each block in parallel. */
#include <filch/reduce.h>

#include "runtime/algorithms/accumulators.h"
#include "runtime/algorithms/split.h"

/* One of the user's functions, to be called for a grain at a time. */
typedef struct grained_pass {
  filch_fold function;
  void *context;
  size_t grain;
} grained_pass;

typedef struct scan {
  size_t begin, end;
  size_t block_length;
  filch_fold pass; /* The fold, and then the write. Called once for each block. */
  void *pass_context;
  const void *identity;
  size_t size;
  char *accumulators; /* Number k ends up as block k's prefix. Until then, it holds the total of block k - 1. */
  size_t stride;      /* Each accumulator has cache lines of its own. */
} scan;

static size_t end_of_piece(size_t begin, size_t length, size_t end) {
  return end - begin > length ? begin + length : end;
}

static char *accumulator_at(const scan *job, size_t index) { return job->accumulators + index * job->stride; }

static void run_by_grains(size_t begin, size_t end, void *accumulator, void *context) {
  const grained_pass pass = *(const grained_pass *)context;
  while (begin < end) {
    const size_t chunk_end = end_of_piece(begin, pass.grain, end);
    pass.function(begin, chunk_end, accumulator, pass.context);
    begin = chunk_end;
  }
}

/* A block may be only a few cheap indices, so this loop is kept short. */
static inline void run_blocks(const scan *job, size_t first, size_t last, char *accumulator, bool resets) {
  size_t begin = job->begin + first * job->block_length;
  const size_t end = end_of_piece(job->begin + (last - 1) * job->block_length, job->block_length, job->end);
  for (; begin < end; accumulator += job->stride) {
    const size_t block_end = end_of_piece(begin, job->block_length, end);
    if (resets) filch_copy_accumulator(accumulator, job->identity, job->size);
    job->pass(begin, block_end, accumulator, job->pass_context);
    begin = block_end;
  }
}

static void fold_blocks(size_t first, size_t last, void *job) {
  run_blocks(job, first, last, accumulator_at(job, first + 1), true);
}

static void write_blocks(size_t first, size_t last, void *job) {
  run_blocks(job, first, last, accumulator_at(job, first), false);
}

static void run_pass(scan *job, size_t blocks, filch_loop_body body, grained_pass pass) {
  const bool has_grain = pass.grain != FILCH_AUTO_GRAIN;
  job->pass = has_grain ? run_by_grains : pass.function;
  job->pass_context = has_grain ? &pass : pass.context;
  filch_split split = filch_split_for(0, blocks, FILCH_AUTO_GRAIN, (uintptr_t)pass.function, body, job);
  filch_split_run(&split);
}

/* Replaces each total with the running total. Other threads wrote the totals, so they are fetched ahead. */
static void make_prefixes(const scan *job, size_t blocks, filch_merge merge, void *running_total, void *context) {
  const size_t stride = job->stride;
  const size_t size = job->size;
  for (char *total = job->accumulators + stride; blocks > 0; blocks--, total += stride) {
    /* The address may lie past the end, which a prefetch ignores. */
    __builtin_prefetch((const void *)((uintptr_t)total + FILCH_SCAN_PREFETCHED_BLOCKS * stride), 1);
    merge(running_total, total, context);
    filch_copy_accumulator(total, running_total, size);
  }
}

/* It depends on the arguments alone, so that results repeat. A block is a whole number of grains. */
static size_t choose_block_length(size_t length, size_t grain, size_t size) {
  const size_t unit = grain != FILCH_AUTO_GRAIN ? grain : 1;
  const size_t ample = grain != FILCH_AUTO_GRAIN ? grain : FILCH_SCAN_AMPLE_BLOCK;
  const size_t wanted = length / ample / (size / FILCH_SCAN_AMPLE_BLOCK + 1) + 1;
  const size_t fewest = filch_clamp(length / FILCH_SCAN_SHORT_BLOCK, FILCH_FEWEST_CHUNKS,
                                    filch_affordable_chunks(size, FILCH_SCAN_BLOCKS));
  const size_t blocks = filch_clamp(wanted, fewest, FILCH_SCAN_MOST_BLOCKS);
  return filch_divide_up(filch_divide_up(length, unit), blocks) * unit;
}

filch_status filch_parallel_scan(size_t begin, size_t end, size_t grain, void *accumulator, size_t size,
                                 filch_fold fold, filch_merge merge, filch_fold write, void *context) {
  if (accumulator == NULL || fold == NULL || merge == NULL || write == NULL) return FILCH_NULL_ARGUMENT;
  if (begin >= end) return FILCH_OK;
  if (size > PTRDIFF_MAX) return FILCH_NO_MEMORY;
  scan job = {.begin = begin,
              .end = end,
              .block_length = choose_block_length(end - begin, grain, size),
              .identity = accumulator,
              .size = size,
              .stride = (size + 63) / 64 * 64};
  const size_t blocks = filch_divide_up(end - begin, job.block_length);
  job.accumulators = filch_allocate_accumulators(blocks + 1, job.stride);
  if (job.accumulators == NULL) return FILCH_NO_MEMORY;

  filch_copy_accumulator(job.accumulators, accumulator, size);
  run_pass(&job, blocks, fold_blocks, (grained_pass){fold, context, grain});
  make_prefixes(&job, blocks, merge, accumulator, context);
  run_pass(&job, blocks, write_blocks, (grained_pass){write, context, grain});
  free(job.accumulators);
  return FILCH_OK;
}
