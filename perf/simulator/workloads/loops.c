/* Parallel loops, with `ns` of work and `count` indices for each core. Their ideal is a perfect share. */
#include "perf/simulator/workloads/locality.h"
#include "perf/simulator/workloads/workload.h"

/* A body's context is a number, and not a pointer to one, so that the body itself reads no memory. */
static void *picoseconds_each(size_t count) { return (void *)((uintptr_t)given.ns * 1000 / count); }

static void work_evenly(size_t loop, size_t begin, size_t end, const void *picoseconds) {
  locality_note(loop, begin, end);
  sim_work((int64_t)(end * (uintptr_t)picoseconds / 1000 - begin * (uintptr_t)picoseconds / 1000));
}

static void first_body(size_t begin, size_t end, void *picoseconds) { work_evenly(0, begin, end, picoseconds); }
static void second_body(size_t begin, size_t end, void *picoseconds) { work_evenly(1, begin, end, picoseconds); }
static void third_body(size_t begin, size_t end, void *picoseconds) { work_evenly(2, begin, end, picoseconds); }

static double run_loop(filch_loop_body body, size_t count) {
  filch_parallel_for(0, count * (size_t)given.size_for, (size_t)given.grain, body, picoseconds_each(count));
  return ideal_time((double)(given.ns * given.size_for), 0);
}

static double loop(void) { return run_loop(first_body, (size_t)given.count); }

/* Each round is the next of three loops, which differ in body and in length. */
static double loops_in_turn(void) {
  static _Alignas(128) uint32_t turn;
  const size_t count = (size_t)given.count;
  turn = (turn + 1) % LOCALITY_LOOPS;
  if (turn == 0) return run_loop(first_body, count);
  return turn == 1 ? run_loop(second_body, (count + 3) / 4) : run_loop(third_body, 2 * count);
}

/* An index costs in proportion to its number. */
static int64_t triangle_work_below(size_t index) {
  const double part = (double)index / (double)total_count();
  return (int64_t)(part * part * (double)(given.ns * given.size_for));
}

static void triangle_body(size_t begin, size_t end, void *unused) {
  (void)unused;
  locality_note(0, begin, end);
  sim_work(triangle_work_below(end) - triangle_work_below(begin));
}

static double triangle(void) { return run_loop(triangle_body, (size_t)given.count); }

/* Here `ns` and `count` are for the whole loop, and the ideal is the serial time. */
static double tiny_loop(void) {
  filch_parallel_for(0, (size_t)given.count, (size_t)given.grain, first_body, picoseconds_each((size_t)given.count));
  return (double)given.ns;
}

const workload loop_workloads[] = {{"loop", IN_A_RUNTIME, loop, NULL},
                                   {"turns", IN_A_RUNTIME, loops_in_turn, NULL},
                                   {"triangle", IN_A_RUNTIME, triangle, NULL},
                                   {"tiny", IN_A_RUNTIME, tiny_loop, NULL},
                                   {0}};
