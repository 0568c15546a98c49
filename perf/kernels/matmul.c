/* Multiplies a matrix of 512 columns by a square one, halving the longest extent down to blocks of 8 by 8. The size is
 * the first one's rows of blocks. The threshold is the most block products that are made serially. */
#include <string.h>

#include "adapter.h"
#include "perf/host/check.h"
#include "perf/host/fork_join.h"
#include "perf/host/kernel.h"
#include "perf/host/timing.h"
#include "perf/support/matrix.h"

enum { COLUMNS = BLOCKS_ACROSS * BLOCK_SIDE };

static matrix_product whole;
static uint64_t threshold;

static uint64_t block_products(const matrix_product *product) {
  return (uint64_t)product->rows * product->depth * product->columns;
}

/* Gives the number of block products that it made. */
static uint64_t multiply(const matrix_product *product);
TASK(uint64_t, multiply, const matrix_product *);

static uint64_t multiply(const matrix_product *product) {
  if (block_products(product) <= threshold) return serial_multiply(product);
  matrix_product halves[2];
  const matrix_product *const first = &halves[0];
  const matrix_product *const second = &halves[1];
  if (!halve_product(product, &halves[0], &halves[1])) {
    const uint64_t made = multiply(first);
    return made + multiply(second);
  }
  FORK_JOIN(uint64_t, multiply, spawned, (second), called, (first));
  return spawned + called;
}

static matrix_block *allocate(size_t block_rows) {
  void *memory;
  if (posix_memalign(&memory, sizeof(matrix_block), block_rows * BLOCKS_ACROSS * sizeof(matrix_block)) != 0) {
    errx(EXIT_FAILURE, "out of memory");
  }
  return (matrix_block *)memory;
}

/* Small whole numbers, so that every sum is exact in a float. */
static matrix_block *random_matrix(size_t block_rows, uint64_t random) {
  matrix_block *const matrix = allocate(block_rows);
  for (size_t block = 0; block < block_rows * BLOCKS_ACROSS; block++) {
    for (size_t i = 0; i < (size_t)BLOCK_SIDE * BLOCK_SIDE; i++) {
      random = random * UINT64_C(6364136223846793005) + 1;
      matrix[block].at[i / BLOCK_SIDE][i % BLOCK_SIDE] = (float)(random >> 60);
    }
  }
  return matrix;
}

static void prepare(const kernel_job *job) {
  whole.a = random_matrix(job->size, 1);
  whole.b = random_matrix(BLOCKS_ACROSS, 2);
  whole.c = allocate(job->size);
  whole.rows = (uint32_t)job->size;
  whole.depth = whole.columns = BLOCKS_ACROSS;
}

static uint64_t row_times(const matrix_block *matrix, size_t row, const uint64_t *vector) {
  const matrix_block *const blocks = &matrix[row / BLOCK_SIDE * BLOCKS_ACROSS];
  uint64_t sum = 0;
  for (size_t i = 0; i < COLUMNS; i++)
    sum += (uint64_t)blocks[i / BLOCK_SIDE].at[row % BLOCK_SIDE][i % BLOCK_SIDE] * vector[i];
  return sum;
}

/* Freivalds' test: c * v equals a * (b * v). */
static void check_product(void) {
  uint64_t vector[COLUMNS];
  uint64_t through_b[COLUMNS];
  for (size_t i = 0; i < COLUMNS; i++) vector[i] = (i + 1) * (i + 1) * UINT64_C(0x9e3779b97f4a7c15);
  for (size_t i = 0; i < COLUMNS; i++) through_b[i] = row_times(whole.b, i, vector);
  for (size_t row = 0; row < (size_t)whole.rows * BLOCK_SIDE; row++) {
    check_equal("a row's weighted sum", row_times(whole.c, row, vector), row_times(whole.a, row, through_b));
  }
}

static void multiply_whole(void *context) {
  (void)context;
  check_equal("the number of block products", multiply(&whole), block_products(&whole));
}

static double ns_per_block(const kernel_job *job) {
  threshold = job->threshold != 0 ? job->threshold : 1;
  memset(whole.c, 0, job->size * BLOCKS_ACROSS * sizeof *whole.c);
  const uint64_t start = wall_ns();
  run_tasks(multiply_whole, NULL);
  const uint64_t elapsed = wall_ns() - start;
  check_product();
  return (double)elapsed / (double)block_products(&whole);
}

REGISTER_KERNELS { register_kernel("matmul", prepare, ns_per_block, NULL); }
