/* A three-point stencil, in which each call reads what the last one wrote. So it pays to keep an index on its core. The
 * size is the number of cells. */
#include <string.h>

#include "adapter.h"
#include "perf/host/check.h"
#include "perf/host/kernel.h"
#include "perf/host/timing.h"
#include "perf/support/stencil.h"

enum { CACHE_LINE = 64, MARGIN = CACHE_LINE / sizeof(uint32_t) };

/* Two for the contender, and two for the serial run that checks it. */
static uint32_t *grids[4];
static stencil_step steps[4];

/* The caller writes this on every call, so it has a line to itself. */
typedef struct __attribute__((aligned(CACHE_LINE))) stencil_calls {
  size_t length;
  uint64_t made;
} stencil_calls;

static void prepare(const kernel_job *job) {
  const size_t size = (job->size + MARGIN + MARGIN) * sizeof(uint32_t);
  for (size_t i = 0; i < 4; i++) {
    void *memory;
    if (posix_memalign(&memory, CACHE_LINE, size) != 0) errx(EXIT_FAILURE, "out of memory");
    grids[i] = (uint32_t *)memset(memory, 0, size) + MARGIN;
  }
  for (size_t i = 0; i < 4; i++) {
    steps[i].from = grids[i];
    steps[i].to = grids[i ^ 1];
  }
}

static void call(void *context) {
  stencil_calls *const calls = (stencil_calls *)context;
  even_loop(calls->length, stencil, &steps[calls->made++ % 2]);
}

static double ns_per_call(const kernel_job *job) {
  for (size_t i = 0; i < job->size; i++) grids[0][i] = grids[2][i] = (uint32_t)(i * i);
  stencil_calls calls = {job->size, 0};
  const double ns = time_repeated(call, &calls);
  for (uint64_t made = 0; made < calls.made; made++) stencil(0, job->size, &steps[2 + made % 2]);
  const size_t last = calls.made % 2;
  for (size_t i = 0; i < job->size; i++) check_equal("a cell", grids[last][i], grids[2 + last][i]);
  return ns;
}

REGISTER_KERNELS { register_kernel("stencil", prepare, ns_per_call, NULL); }
