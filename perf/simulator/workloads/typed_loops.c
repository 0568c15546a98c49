/* The workloads of loops.c and the reduce of algorithms.c, in their typed forms. Each index is simulated on its own. */
#include "perf/simulator/workloads/locality.h"
#include "perf/simulator/workloads/workload.h"

static void work_at(size_t loop, size_t i, size_t picoseconds) {
  locality_note(loop, i, i + 1);
  sim_work((int64_t)((i + 1) * picoseconds / 1000 - i * picoseconds / 1000));
}

static void first(size_t i, size_t picoseconds) { work_at(0, i, picoseconds); }
static void second(size_t i, size_t picoseconds) { work_at(1, i, picoseconds); }
static void third(size_t i, size_t picoseconds) { work_at(2, i, picoseconds); }
FILCH_LOOP(first, size_t, size_t);
FILCH_LOOP(second, size_t, size_t);
FILCH_LOOP(third, size_t, size_t);

/* An index costs in proportion to its number. The work below index i is `scale` times the square of i. */
static void rising(size_t i, double scale) {
  locality_note(0, i, i + 1);
  sim_work((int64_t)(scale * (double)((i + 1) * (i + 1))) - (int64_t)(scale * (double)(i * i)));
}
FILCH_LOOP(rising, size_t, double);

static size_t item(size_t i, size_t picoseconds) {
  work_at(0, i, picoseconds);
  return 1;
}
FILCH_REDUCTION(size_t, item, FILCH_SUM, size_t, size_t);

static size_t picoseconds_of_index(void) { return (size_t)(given.ns * 1000 / given.count); }
static double perfect_share(void) { return ideal_time((double)(given.ns * given.size_for), 0); }

static double typed_loop(void) {
  filch_for_with_grain(first, 0, total_count(), (size_t)given.grain, picoseconds_of_index());
  return perfect_share();
}

static double typed_turns(void) {
  static _Alignas(128) uint32_t next;
  switch (next++ % LOCALITY_LOOPS) {
    case 0:
      return typed_loop();
    case 1:
      filch_for(second, 0, total_count() / 4, 4 * picoseconds_of_index());
      break;
    default:
      filch_for(third, 0, 2 * total_count(), picoseconds_of_index() / 2);
  }
  return perfect_share();
}

static double typed_triangle(void) {
  const size_t count = total_count();
  filch_for(rising, 0, count, (double)(given.ns * given.size_for) / (double)(count * count));
  return perfect_share();
}

static double typed_sum(void) {
  require(filch_reduce(item, 0, total_count(), 0, picoseconds_of_index()) == total_count(), "the sum");
  return perfect_share();
}

/* Here `count` is for the whole loop, and `ns` for each item. */
static double typed_reduce(void) {
  const size_t count = (size_t)given.count;
  require(filch_reduce(item, 0, count, 0, (size_t)given.ns * 1000) == count, "the sum");
  return ideal_time((double)(given.count * given.ns), (double)given.ns);
}

/* Here both are for the whole loop, and the ideal is the serial time. */
static double typed_tiny(void) {
  filch_for(first, 0, (size_t)given.count, picoseconds_of_index());
  return (double)given.ns;
}

const workload typed_workloads[] = {{"typed-loop", IN_A_RUNTIME, typed_loop, NULL},
                                    {"typed-turns", IN_A_RUNTIME, typed_turns, NULL},
                                    {"typed-triangle", IN_A_RUNTIME, typed_triangle, NULL},
                                    {"typed-sum", IN_A_RUNTIME, typed_sum, NULL},
                                    {"typed-reduce", IN_A_RUNTIME, typed_reduce, NULL},
                                    {"typed-tiny", IN_A_RUNTIME, typed_tiny, NULL},
                                    {0}};
