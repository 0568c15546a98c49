/* Tasks that each read two addresses and write a third. */
#include <string.h>
#include <sys/resource.h>

#include "adapter.h"
#include "examples/cholesky_tiles.h"
#include "perf/host/check.h"
#include "perf/host/kernel.h"
#include "perf/host/timing.h"

static task_group *group;

typedef struct spawner {
  void (*spawn)(void);
} spawner;

static void run_group(void *context) {
  task_group own;
  group = &own;
  group_begin(group);
  ((const spawner *)context)->spawn();
  group_wait(group);
  group = NULL;
}

static double time_group(void (*spawn)(void)) {
  const uint64_t start = wall_ns();
  run_tasks(run_group, &(spawner){spawn});
  return (double)(wall_ns() - start);
}

/* ---- Sweeps over a ring of cells, which do next to nothing. The size is the number of tasks. ---- */

enum { CELLS = 256 };

static uint64_t cells[CELLS];
static uint64_t task_count;

__attribute__((noinline)) static int mix_cell(void *args) {
  const uint64_t i = *(const uint64_t *)args;
  cells[i % CELLS] += 3 * cells[(i + 1) % CELLS] + cells[(i + 2) % CELLS] + i;
  return 0;
}

static void spawn_sweeps(void) {
  for (uint64_t i = 0; i < task_count; i++) {
    GROUP_SPAWN_AFTER(group, mix_cell, i, &cells[(i + 1) % CELLS], &cells[(i + 2) % CELLS], &cells[i % CELLS]);
  }
}

static double ns_per_task(const kernel_job *job) {
  task_count = job->size;
  memset(cells, 0, sizeof cells);
  for (uint64_t i = 0; i < task_count; i++) (void)mix_cell(&i);
  const uint64_t expected = cells[(task_count - 1) % CELLS];
  memset(cells, 0, sizeof cells);
  const double elapsed = time_group(spawn_sweeps);
  check_equal("the last cell", cells[(task_count - 1) % CELLS], expected);
  return elapsed / (double)task_count;
}

/* ---- A chain in which each task has a new address. The size is the number of tasks. ---- */

static uint64_t links;

__attribute__((noinline)) static int count_link(void *args) {
  links += links == *(const uint64_t *)args;
  return 0;
}

static void spawn_chain(void) {
  for (uintptr_t i = 0; i < task_count; i++) {
    GROUP_SPAWN_AFTER(group, count_link, i, cells, (const char *)(i + 1), (char *)(i + 2));
  }
}

static double ns_per_link(const kernel_job *job) {
  task_count = job->size;
  links = 0;
  const double elapsed = time_group(spawn_chain);
  check_equal("the count of links in order", links, task_count);
  return elapsed / (double)task_count;
}

static double peak_megabytes(const kernel_job *job) {
  (void)ns_per_link(job);
  struct rusage usage;
  if (getrusage(RUSAGE_SELF, &usage) != 0) err(EXIT_FAILURE, "cannot read the peak memory");
  return (double)usage.ru_maxrss * 1024 / 1e6;
}

/* ---- Cholesky. The size is the matrix's order, and the variant is a tile's. ---- */

enum { INDEX_BITS = 16, INDEX_MASK = (1 << INDEX_BITS) - 1 };

static tiled_matrix matrix, factor;

static int update(void *args) {
  const uint64_t indices = *(const uint64_t *)args;
  return update_tile(&matrix, indices >> 2 * INDEX_BITS, indices >> INDEX_BITS & INDEX_MASK, indices & INDEX_MASK);
}

static void spawn_updates(void) {
  for (uint64_t k = 0; k < matrix.tiles; k++) {
    for (uint64_t column = k; column < matrix.tiles; column++) {
      for (uint64_t row = column; row < matrix.tiles; row++) {
        GROUP_SPAWN_AFTER(group, update, (row << INDEX_BITS | column) << INDEX_BITS | k, tile_at(&matrix, row, k),
                          tile_at(&matrix, column, k), tile_at(&matrix, row, column));
      }
    }
  }
}

static void prepare_matrix(const kernel_job *job) {
  matrix.tile_size = *(const size_t *)job->variant;
  matrix.tiles = (job->size + matrix.tile_size - 1) / matrix.tile_size;
  factor = matrix;
  matrix.elements = checked_calloc(element_count(&matrix), sizeof(double));
  factor.elements = checked_calloc(element_count(&matrix), sizeof(double));
  fill_matrix(&factor);
  check_equal("the serial factorisation's error", (uint64_t)factorise_serially(&factor), 0);
}

static double factorisation_ms(const kernel_job *job) {
  (void)job;
  fill_matrix(&matrix);
  const double elapsed = time_group(spawn_updates);
  const bool is_same = memcmp(matrix.elements, factor.elements, element_count(&matrix) * sizeof(double)) == 0;
  check_equal("the factor's agreement with the serial one", is_same, true);
  return to_ms(elapsed);
}

REGISTER_KERNELS {
  static const size_t small_tile = 16;
  static const size_t large_tile = 128;
  register_kernel("dependencies-sweep", NULL, ns_per_task, NULL);
  register_kernel("dependencies-chain", NULL, ns_per_link, NULL);
  register_kernel("dependencies-memory", NULL, peak_megabytes, NULL);
  register_kernel("cholesky-16", prepare_matrix, factorisation_ms, &small_tile);
  register_kernel("cholesky-128", prepare_matrix, factorisation_ms, &large_tile);
}
