/* Random trees of nodes. */
#ifndef FILCH_TESTS_STRESS_GRAPH_H
#define FILCH_TESTS_STRESS_GRAPH_H

#include "tests/stress/node.h"

typedef enum flavour {
  PLAIN,    /* Tasks alone, which keeps the deques busiest. */
  MIXED,    /* Everything that does not block on a child. */
  POOLED,   /* Mostly jobs, fibers and channels. */
  BLOCKING, /* Nodes that do, among those constructs that keep every thread within reach of the child. */
  FLAVOURS
} flavour;

/* An array of that many nodes, with the root first. The caller frees it. */
node *grow_graph(dice *luck, flavour kind, uint32_t node_count);

#endif
