/* Spawns and groups. */
#include <stdlib.h>

#include "examples/uts_tree.h"
#include "perf/simulator/workloads/workload.h"

static void halve(size_t leaves);
FILCH_VOID_TASK(halve, size_t);

static void halve(size_t leaves) {
  if (leaves == 1) {
    sim_work(given.ns);
    return;
  }
  filch_task(halve) half;
  filch_spawn(halve, &half, leaves / 2);
  halve(leaves - leaves / 2);
  filch_sync(halve, &half);
}

static double recursion(void) {
  halve(total_count());
  return ideal_time_of_tasks();
}

static uint64_t visit_child(const uts_node *parent, uint32_t index);
FILCH_TASK(uint64_t, visit_child, const uts_node *, uint32_t);

static uint64_t count_nodes(const uts_node *node) {
  const uint32_t children = uts_child_count(node);
  if (children == 0) return 1;
  filch_task(visit_child) tasks[children];
  for (uint32_t i = 0; i < children; i++) filch_spawn(visit_child, &tasks[i], node, i);
  uint64_t nodes = 1;
  for (uint32_t i = children; i-- > 0;) nodes += filch_sync(visit_child, &tasks[i]);
  return nodes;
}

/* The hashing is not instrumented, so the copy stands for its read of the parent. */
static uint64_t visit_child(const uts_node *parent, uint32_t index) {
  const uts_node copy = *parent;
  const uts_node child = uts_child(&copy, index);
  sim_work(given.ns);
  return count_nodes(&child);
}

static double uts(void) {
  enum { DEPTH_OF_T3 = 1572 };
  const uts_tree *const tree = uts_tree_named("T3");
  const uts_node root = uts_root(tree);
  const uint64_t nodes = count_nodes(&root);
  require(nodes == uts_published_size(tree), "the size of the tree");
  return ideal_time((double)nodes * (double)given.ns, DEPTH_OF_T3 * (double)given.ns);
}

static void leaf(int64_t ns) { sim_work(ns); }
FILCH_VOID_TASK(leaf, int64_t);

static double flat_spawns(void) {
  const size_t count = total_count();
  filch_task(leaf) *const tasks = malloc(count * sizeof *tasks);
  require(tasks != NULL, "memory for the tasks");
  for (size_t i = 0; i < count; i++) filch_spawn(leaf, &tasks[i], given.ns);
  for (size_t i = count; i-- > 0;) filch_sync(leaf, &tasks[i]);
  free(tasks);
  return ideal_time_of_tasks();
}

static int group_leaf(void *ns) {
  sim_work(*(const int64_t *)ns);
  return 0;
}

static double flat_group(void) {
  const int64_t ns = given.ns;
  filch_group group;
  filch_group_init(&group);
  for (size_t left = total_count(); left > 0; left--) filch_group_spawn(&group, group_leaf, &ns, sizeof ns);
  require(filch_group_wait(&group, NULL) == FILCH_OK, "the group's outcome");
  return ideal_time_of_tasks();
}

/* Two tasks, which should not have to wait for the default runtime's threads to start. */
static double first_call(void) {
  halve(2);
  return 2 * (double)given.ns;
}

const workload task_workloads[] = {
    {"recursion", IN_A_RUNTIME, recursion, NULL}, {"uts", IN_A_RUNTIME, uts, NULL},
    {"flat", IN_A_RUNTIME, flat_spawns, NULL},    {"group", IN_A_RUNTIME, flat_group, NULL},
    {"first-call", ON_ITS_OWN, first_call, NULL}, {0}};
