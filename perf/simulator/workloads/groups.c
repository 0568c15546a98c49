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

/* ---- A pipeline: a source, a parallel stage and a serial one ---- */

enum { BUFFERS_PER_CORE = 4, SERIAL_NS = 200 };

typedef struct item {
  _Alignas(128) size_t number;
} item;

static struct { _Alignas(128) size_t count; } made, written;

static int make_item(void *buffer, bool *is_end, void *unused) {
  (void)unused;
  sim_work(SERIAL_NS);
  *is_end = made.count == total_count();
  ((item *)buffer)->number = made.count++;
  return 0;
}

/* Takes from half to one and a half times `ns`, so that items overtake each other. */
static int transform_item(void *buffer, void *unused) {
  (void)unused;
  sim_work(given.ns / 2 + given.ns * (int64_t)(((const item *)buffer)->number * 37 % 101) / 100);
  return 0;
}

static int write_item(void *buffer, void *unused) {
  (void)unused;
  sim_work(SERIAL_NS);
  return ((const item *)buffer)->number != written.count++;
}

static double pipeline(void) {
  static const filch_stage stages[] = {{transform_item, FILCH_STAGE_PARALLEL}, {write_item, FILCH_STAGE_SERIAL}};
  const size_t capacity = BUFFERS_PER_CORE * (size_t)sim_cores();
  item *const items = aligned_alloc(_Alignof(item), capacity * sizeof *items);
  made.count = written.count = 0;
  const filch_status status =
      filch_parallel_pipeline(items, capacity, sizeof *items, make_item, stages, 2, NULL, NULL, NULL);
  require(status == FILCH_OK && written.count == total_count(), "the order of the items");
  free(items);
  const double item_ns = (double)given.ns + 2 * SERIAL_NS;
  return ideal_time((double)total_count() * item_ns, item_ns);
}

const workload group_workloads[] = {{"pipeline", IN_A_RUNTIME, pipeline, NULL},
                                    {"group-tree", IN_A_RUNTIME, tree, NULL},
                                    {"group-producers", IN_A_RUNTIME, producers, NULL},
                                    {"group-wavefront", IN_A_RUNTIME, wavefront, NULL},
                                    {0}};
