/* A graph is a tree of nodes. Each runs its children through one of the library's constructs, and checks what it sees.
 *
 * Whatever the library should order is plain memory, and all else is relaxed, so that ThreadSanitizer judges the
 * library's ordering and not the test's. */
#ifndef FILCH_TESTS_STRESS_NODE_H
#define FILCH_TESTS_STRESS_NODE_H

#include "tests/stress/world.h"
#include "tests/support/check.h"

typedef struct node node;

/* Runs the node's children, or has them skipped, and returns when all have ended. */
typedef void construct(node *self, dice *luck);

/* What a node inherits, and expects to find. */
typedef struct setting {
  world *world;
  visit *visit;
  void *context;
  int rounding;
  uint32_t first_pool; /* It waits for no earlier pool but its own, so that waits form no cycle. */
  bool is_under_fiber; /* Then it waits for no pool, since that could suspend the fiber inside a node. */
} setting;

struct node {
  construct *run_children; /* Null in a leaf. */
  uint64_t seed;
  node *parent, *children;
  uint32_t child_count;

  setting setting;
  uint64_t input, output;
  _Atomic uint32_t endings; /* Runs and skips. */
  bool was_run, was_skipped;
};

/* Counts the nodes that have ended, for the watchdog. */
extern _Atomic uint64_t *node_counter;

/* Writes the child's input, and returns it. Its output follows from that. */
node *brief_child(node *parent, uint32_t number);
uint64_t output_due(const node *self);

uint64_t run_node(node *self);
void run_node_callback(void *self);
void skip_node(node *self);

/* Until further notice, the node that this thread is in may run only children from this one on, and their offspring. */
void admit_children_from(uint32_t number);

bool is_inside_a_node(void);

construct run_as_tasks, run_as_joins, run_in_contexts, run_in_other_runtime;
construct run_as_loop, run_as_repeated_loop, run_as_tiles, run_as_search, run_as_reduction, run_as_scan, run_as_sort;
construct run_as_group, run_as_dependencies, run_as_pipeline, run_as_jobs, run_as_fibers, run_over_channels;
construct block_on_task, block_on_loop, block_on_group, gather_tasks, gather_group;

#endif
