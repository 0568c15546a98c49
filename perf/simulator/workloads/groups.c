/* Groups of other shapes than the flat one. */
#include <stdatomic.h>

#include "perf/simulator/workloads/workload.h"

static _Alignas(128) filch_group group;

static void run_from(filch_group_task root, const void *args, size_t size) {
  filch_group_init(&group);
  filch_group_spawn(&group, root, args, size);
  require(filch_group_wait(&group, NULL) == FILCH_OK, "the group's outcome");
}

/* ---- Each task adds two more ---- */

static int subtree(void *tasks) {
  const size_t below = *(const size_t *)tasks - 1;
  sim_work(given.ns);
  if (below > 0) filch_group_spawn(&group, subtree, &(size_t){below - below / 2}, sizeof below);
  if (below > 1) filch_group_spawn(&group, subtree, &(size_t){below / 2}, sizeof below);
  return 0;
}

static double tree(void) {
  run_from(subtree, &(size_t){total_count()}, sizeof(size_t));
  const double work = (double)total_count() * (double)given.ns;
  return ideal_time(work, __builtin_log2((double)total_count()) * (double)given.ns);
}

/* ---- Four of the group's own tasks are loops of spawns ---- */

enum { PRODUCERS = 4 };

static int leaf(void *ns) {
  sim_work(*(const int64_t *)ns);
  return 0;
}

static int produce(void *index) {
  const int64_t ns = given.ns;
  const size_t next = *(const size_t *)index + 1;
  if (next < PRODUCERS) filch_group_spawn(&group, produce, &next, sizeof next);
  for (size_t left = total_count() / PRODUCERS; left > 0; left--) filch_group_spawn(&group, leaf, &ns, sizeof ns);
  return 0;
}

static double producers(void) {
  run_from(produce, &(size_t){0}, sizeof(size_t));
  return ideal_time_of_tasks();
}

/* ---- A square of tiles, each of which waits for the one above it and the one to its left ---- */

enum { LONGEST_SIDE = 512 };

typedef struct tile {
  uint32_t row, column;
} tile;

static struct { _Alignas(64) _Atomic uint32_t arrivals; } tiles[LONGEST_SIDE][LONGEST_SIDE];

static int compute_tile(void *args);

static void arrive_at(tile next) {
  if (next.row == given.count || next.column == given.count) return;
  const bool is_ready = next.row == 0 || next.column == 0 ||
                        atomic_fetch_add_explicit(&tiles[next.row][next.column].arrivals, 1, memory_order_acq_rel) % 2;
  if (is_ready) filch_group_spawn(&group, compute_tile, &next, sizeof next);
}

static int compute_tile(void *args) {
  const tile self = *(const tile *)args;
  sim_work(given.ns);
  arrive_at((tile){self.row + 1, self.column});
  arrive_at((tile){self.row, self.column + 1});
  return 0;
}

/* The side is `count`. The ideal runs the diagonals in order, and shares each among as many cores as it has tiles. */
static double wavefront(void) {
  require(given.count <= LONGEST_SIDE, "the length of the side");
  run_from(compute_tile, &(tile){0, 0}, sizeof(tile));
  double steps = 0;
  for (int64_t length = 1; length <= given.count; length++) {
    steps += (length < given.count ? 2 : 1) * __builtin_fmax((double)length / sim_cores(), 1);
  }
  return steps * (double)given.ns;
}

const workload group_workloads[] = {{"group-tree", IN_A_RUNTIME, tree, NULL},
                                    {"group-producers", IN_A_RUNTIME, producers, NULL},
                                    {"group-wavefront", IN_A_RUNTIME, wavefront, NULL},
                                    {0}};
