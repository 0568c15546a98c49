/* Loops whose cost is unevenly spread. The size is the whole loop's CPU time in ms. */
#include <string.h>

#include "adapter.h"
#include "perf/host/check.h"
#include "perf/host/kernel.h"
#include "perf/host/timing.h"

enum { MILLION = 1000000, PERCENT = MILLION / 100, AWKWARD_START = 371293 }; /* Near no boundary that halving makes. */

typedef struct loop_shape {
  const char *name;
  size_t count;
  size_t heavy_begin; /* Iterations outside the heavy range cost next to nothing. */
  size_t heavy_count;
  bool triangular;      /* The cost rises through the heavy range. */
  uint32_t cheap_calls; /* Earlier calls of the same loop, in which nothing is heavy. */
} loop_shape;

static const loop_shape shapes[] = {
    {"skew-two", 2, 0, 2, false, 0},
    {"skew-triangular", 1000, 0, 1000, true, 0},
    {"skew-first-32", MILLION, 0, 32, false, 0},
    {"skew-start", MILLION, 0, PERCENT, false, 0},
    {"skew-middle", MILLION, AWKWARD_START, PERCENT, false, 0},
    {"skew-first-call", 50000, 19000, 1000, false, 0},
    {"skew-end", MILLION, MILLION - PERCENT, PERCENT, false, 0},
    {"skew-turns-heavy", 100, 0, 100, false, 10000},
};

typedef struct skewed_loop {
  const loop_shape *shape;
  uint64_t mean_heavy_ns;
  uint16_t *visits;
} skewed_loop;

static skewed_loop loop;

static uint64_t cost_ns(const skewed_loop *running, size_t index) {
  const loop_shape *const shape = running->shape;
  const size_t rank = index - shape->heavy_begin;
  if (rank >= shape->heavy_count) return 0;
  return shape->triangular ? running->mean_heavy_ns * (2 * rank + 1) / shape->heavy_count : running->mean_heavy_ns;
}

/* Never inlined, so that the serial contender runs the same code as the others. */
__attribute__((noinline)) static void body(size_t begin, size_t end, void *context) {
  const skewed_loop *const running = (const skewed_loop *)context;
  for (size_t i = begin; i < end; i++) {
    const uint64_t ns = cost_ns(running, i);
    if (ns > 0) compute_for(ns);
    running->visits[i]++;
  }
}

static void prepare(const kernel_job *job) {
  loop.shape = (const loop_shape *)job->variant;
  loop.visits = (uint16_t *)checked_calloc(loop.shape->count, sizeof *loop.visits);
}

static double elapsed_ms(const kernel_job *job) {
  const loop_shape *const shape = loop.shape;
  memset(loop.visits, 0, shape->count * sizeof *loop.visits);
  loop.mean_heavy_ns = 0;
  for (uint32_t i = 0; i < shape->cheap_calls; i++) uneven_loop(shape->count, body, &loop);

  loop.mean_heavy_ns = job->size * NS_PER_MS / shape->heavy_count;
  const uint64_t start = wall_ns();
  uneven_loop(shape->count, body, &loop);
  const uint64_t elapsed = wall_ns() - start;

  for (size_t i = 0; i < shape->count; i++) check_equal("a count of visits", loop.visits[i], shape->cheap_calls + 1);
  return to_ms((double)elapsed);
}

REGISTER_KERNELS {
  for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
    register_kernel(shapes[i].name, prepare, elapsed_ms, &shapes[i]);
  }
}
