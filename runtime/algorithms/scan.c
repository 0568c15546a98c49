/* A scan in three steps: fold each block in parallel, turn the blocks' totals into prefixes on one thread, and then
 * write each block in parallel. */
#include <filch/reduce.h>

#include "runtime/algorithms/accumulators.h"
#include "runtime/algorithms/split.h"

typedef struct scan {
  size_t begin, end;
  size_t block_length, chunk_length;
  filch_fold fold, write;
  void *context;
  const void *identity;
  size_t size;
  char *accumulators; /* Number k ends up as block k's prefix. Until then, it holds the total of block k - 1. */
  size_t stride;      /* Each accumulator has cache lines of its own. */
} scan;

static size_t end_of_piece(size_t begin, size_t length, size_t end) {
  return end - begin > length ? begin + length : end;
}

static char *accumulator_at(const scan *job, size_t index) { return job->accumulators + index * job->stride; }

static inline void run_block(const scan *job, size_t block, filch_fold pass, void *accumulator) {
  size_t begin = job->begin + block * job->block_length;
  const size_t end = end_of_piece(begin, job->block_length, job->end);
  while (begin < end) {
    const size_t chunk_end = end_of_piece(begin, job->chunk_length, end);
    pass(begin, chunk_end, accumulator, job->context);
    begin = chunk_end;
  }
}

static void fold_blocks(size_t first, size_t last, void *context) {
  const scan job = *(const scan *)context;
  for (size_t block = first; block < last; block++) {
    char *const total = accumulator_at(&job, block + 1);
    filch_copy_accumulator(total, job.identity, job.size);
    run_block(&job, block, job.fold, total);
  }
}

static void write_blocks(size_t first, size_t last, void *context) {
  const scan job = *(const scan *)context;
  for (size_t block = first; block < last; block++) run_block(&job, block, job.write, accumulator_at(&job, block));
}

static void run_pass(scan *job, size_t blocks, filch_loop_body body, filch_fold pass) {
  filch_split split = filch_split_for(0, blocks, FILCH_AUTO_GRAIN, (uintptr_t)pass, body, job);
  filch_split_run(&split);
}

/* Replaces each total with the running total. Other threads wrote the totals, so they are fetched ahead. */
static void make_prefixes(const scan *job, size_t blocks, filch_merge merge, void *running_total) {
  for (size_t i = 1; i <= blocks; i++) {
    if (i + FILCH_SCAN_PREFETCHED_BLOCKS <= blocks)
      __builtin_prefetch(accumulator_at(job, i + FILCH_SCAN_PREFETCHED_BLOCKS), 1);
    char *const total = accumulator_at(job, i);
    merge(running_total, total, job->context);
    filch_copy_accumulator(total, running_total, job->size);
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
              .fold = fold,
              .write = write,
              .context = context,
              .identity = accumulator,
              .size = size,
              .stride = (size + 63) / 64 * 64};
  job.chunk_length = grain != FILCH_AUTO_GRAIN ? grain : job.block_length;
  const size_t blocks = filch_divide_up(end - begin, job.block_length);
  job.accumulators = filch_allocate_accumulators(blocks + 1, job.stride);
  if (job.accumulators == NULL) return FILCH_NO_MEMORY;

  filch_copy_accumulator(job.accumulators, accumulator, size);
  run_pass(&job, blocks, fold_blocks, fold);
  make_prefixes(&job, blocks, merge, accumulator);
  run_pass(&job, blocks, write_blocks, write);
  free(job.accumulators);
  return FILCH_OK;
}
