/* Folds each block, turns the block totals into prefixes, and then writes each block. */
#include <filch/reduce.h>
#include <string.h>

#include "runtime/algorithms/accumulators.h"
#include "runtime/algorithms/split.h"

enum { FEWEST_BLOCKS = 32, MOST_BLOCKS = 1024, BLOCK_INDICES = 1024 };

typedef struct scan {
  size_t begin, end;
  size_t block_length, chunk_length;
  char *accumulators; /* One for each block, each on cache lines of its own. */
  size_t stride;
  filch_fold pass;
  void *context;
} scan;

static size_t divide_up(size_t dividend, size_t divisor) { return (dividend - 1) / divisor + 1; }

static size_t end_of_piece(size_t begin, size_t length, size_t end) {
  return end - begin > length ? begin + length : end;
}

static void run_blocks(size_t first, size_t last, void *context) {
  const scan *const job = context;
  for (size_t block = first; block < last; block++) {
    size_t begin = job->begin + block * job->block_length;
    const size_t end = end_of_piece(begin, job->block_length, job->end);
    while (begin < end) {
      const size_t chunk_end = end_of_piece(begin, job->chunk_length, end);
      job->pass(begin, chunk_end, job->accumulators + block * job->stride, job->context);
      begin = chunk_end;
    }
  }
}

static void run_pass(scan *job, size_t blocks, filch_fold pass, char *accumulators) {
  job->pass = pass;
  job->accumulators = accumulators;
  filch_split split = filch_split_for(0, blocks, FILCH_AUTO_GRAIN, (uintptr_t)pass, run_blocks, job);
  filch_split_run(&split);
}

/* It depends on the arguments alone, so that results repeat. A block is a whole number of grains. */
static size_t choose_block_length(size_t length, size_t grain, size_t size) {
  const size_t unit = grain != FILCH_AUTO_GRAIN ? grain : 1;
  const size_t wanted = length / (grain != FILCH_AUTO_GRAIN ? grain : BLOCK_INDICES) / (size / BLOCK_INDICES + 1) + 1;
  const size_t blocks = wanted < FEWEST_BLOCKS ? FEWEST_BLOCKS : (wanted > MOST_BLOCKS ? MOST_BLOCKS : wanted);
  return divide_up(divide_up(length, unit), blocks) * unit;
}

filch_status filch_parallel_scan(size_t begin, size_t end, size_t grain, void *accumulator, size_t size,
                                 filch_fold fold, filch_merge merge, filch_fold write, void *context) {
  if (accumulator == NULL || fold == NULL || merge == NULL || write == NULL) return FILCH_NULL_ARGUMENT;
  if (begin >= end) return FILCH_OK;
  if (size > PTRDIFF_MAX) return FILCH_NO_MEMORY;
  scan job = {.begin = begin, .end = end, .stride = (size + 63) / 64 * 64, .context = context};
  job.block_length = choose_block_length(end - begin, grain, size);
  job.chunk_length = grain != FILCH_AUTO_GRAIN ? grain : job.block_length;
  const size_t blocks = divide_up(end - begin, job.block_length);
  char *const memory = filch_allocate_accumulators(blocks + 1, job.stride);
  if (memory == NULL) return FILCH_NO_MEMORY;
  for (size_t i = 0; i <= blocks; i++) memcpy(memory + i * job.stride, accumulator, size);

  /* Totals go one place up. Each is then replaced by the running total, which is the next block's prefix. */
  run_pass(&job, blocks, fold, memory + job.stride);
  for (size_t i = 1; i <= blocks; i++) {
    merge(accumulator, memory + i * job.stride, context);
    memcpy(memory + i * job.stride, accumulator, size);
  }
  run_pass(&job, blocks, write, memory);
  free(memory);
  return FILCH_OK;
}
