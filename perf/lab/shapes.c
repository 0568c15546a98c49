/* shapes NAME runs a program of that shape and prints its time in ns; with no name, it lists the shapes. It is built
 * for the simulator, by check-prediction. A shape's size is the same on any number of cores. */
#include <filch/filch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "perf/simulator/sim.h"

enum { SETTLING_NS = 20000000 };

/* `rounds` times over: `gap_ns` of serial code, and then a region of `count` pieces of `ns` each. */
typedef struct shape {
  const char *name, *description;
  void (*region)(size_t count, int64_t ns);
  size_t count;
  int64_t ns, gap_ns;
  uint32_t rounds;
} shape;

static void halve(size_t count, int64_t ns);
FILCH_VOID_TASK(halve, size_t, int64_t);

static void halve(size_t count, int64_t ns) {
  if (count == 1) {
    sim_work(ns);
    return;
  }
  filch_task(halve) half;
  filch_spawn(halve, &half, count / 2, ns);
  halve(count - count / 2, ns);
  filch_sync(halve, &half);
}

static void flat(size_t count, int64_t ns) {
  filch_task(halve) *const tasks = malloc(count * sizeof *tasks);
  if (tasks == NULL) abort();
  for (size_t i = 0; i < count; i++) filch_spawn(halve, &tasks[i], 1, ns);
  for (size_t i = count; i-- > 0;) filch_sync(halve, &tasks[i]);
  free(tasks);
}

static void chunk(size_t begin, size_t end, void *ns) { sim_work((int64_t)(end - begin) * (intptr_t)ns); }
static void loop(size_t count, int64_t ns) {
  filch_parallel_for(0, count, FILCH_AUTO_GRAIN, chunk, (void *)(intptr_t)ns);
}
static void loop_by_grain(size_t count, int64_t ns) { filch_parallel_for(0, count, 1, chunk, (void *)(intptr_t)ns); }

static size_t term(size_t index, int64_t ns) {
  sim_work(ns);
  return index;
}
FILCH_REDUCTION(size_t, term, FILCH_SUM, size_t, int64_t);

static void loop_and_sum(size_t count, int64_t ns) {
  loop(count, ns);
  if (filch_reduce(term, 0, count, 0, ns) != count * (count - 1) / 2) abort();
}

static int group_task(void *ns) {
  sim_work(*(const int64_t *)ns);
  return 0;
}

static void group(size_t count, int64_t ns) {
  filch_group all;
  filch_group_init(&all);
  for (size_t i = 0; i < count; i++) filch_group_spawn(&all, group_task, &ns, sizeof ns);
  if (filch_group_wait(&all, NULL) != FILCH_OK) abort();
}

/* A square of `count` by `count` tasks. */
static void wavefront(size_t count, int64_t ns) {
  char edges[2 * count];
  filch_group all;
  filch_group_init(&all);
  for (size_t i = 0; i < count * count; i++) {
    const filch_access uses[] = {{&edges[i / count], FILCH_WRITES}, {&edges[count + i % count], FILCH_WRITES}};
    filch_group_spawn_after(&all, group_task, &ns, sizeof ns, uses, 2);
  }
  if (filch_group_wait(&all, NULL) != FILCH_OK) abort();
}

static const shape shapes[] = {
    {"recursion", "A recursion of 128 ms, with 2 µs leaves", halve, 64000, 2000, 0, 1},
    {"brief", "A recursion of 4 ms", halve, 2000, 2000, 0, 1},
    {"phases", "40 recursions of 1 ms", halve, 500, 2000, 0, 40},
    {"one-loop", "One loop of 6.4 ms", loop, 6400, 1000, 0, 1},
    {"loops", "200 loops of 640 µs", loop, 6400, 100, 0, 200},
    {"short-loops", "500 loops of 51 µs", loop, 256, 200, 0, 500},
    {"grain", "200 of those, with a grain of 1", loop_by_grain, 256, 200, 0, 200},
    {"solver", "100 rounds of a loop and a sum, 1 ms in all, and 1% of serial code", loop_and_sum, 1000, 500, 10000,
     100},
    {"gaps", "40 loops of 1 ms, with 100 µs of serial code before each", loop, 1000, 1000, 100000, 40},
    {"sleeps", "10 loops of 20 ms, with 2 ms of serial code before each", loop, 4000, 5000, 2000000, 10},
    {"flat", "One parent spawns 8,000 tasks of 10 µs", flat, 8000, 10000, 0, 1},
    {"group", "A flat group of 8,000 tasks of 10 µs", group, 8000, 10000, 0, 1},
    {"wavefront", "64 by 64 dependent tasks of 20 µs", wavefront, 64, 20000, 0, 1},
    {0}};

static void run(void *argument) {
  const shape chosen = *(const shape *)argument;
  sim_sleep(SETTLING_NS);
  (void)filch_profile_start(NULL);
  const int64_t start = sim_now();
  for (uint32_t round = 0; round < chosen.rounds; round++) {
    sim_work(chosen.gap_ns);
    chosen.region(chosen.count, chosen.ns);
  }
  const int64_t end = sim_now();
  (void)filch_profile_stop();
  printf("%" PRId64 "\n", end - start);
}

int main(int argc, char **argv) {
  for (const shape *each = shapes; each->name != NULL; each++) {
    if (argc == 1) printf("%s %s\n", each->name, each->description);
    if (argc == 1 || strcmp(argv[1], each->name) != 0) continue;
    filch_runtime *runtime = NULL;
    if (filch_runtime_create(NULL, &runtime) != FILCH_OK) return EXIT_FAILURE;
    return filch_runtime_run(runtime, run, (void *)each) == FILCH_OK ? EXIT_SUCCESS : EXIT_FAILURE;
  }
  return argc == 1 ? EXIT_SUCCESS : EXIT_FAILURE;
}
