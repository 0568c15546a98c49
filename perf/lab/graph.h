/* What a profile measured of a program's task graph, and how far those figures can be trusted. */
#ifndef FILCH_PERF_LAB_GRAPH_H
#define FILCH_PERF_LAB_GRAPH_H

#include "perf/lab/text.h"

enum { SLACK = 10 /* With so much parallelism for each core, the span adds at most a tenth to the time. */ };

/* The figures that a file may lack, and that are 0 then. docs/profile.md describes them. */
typedef enum graph_detail {
  LEAST_SPAN_NS,
  INTERRUPTIONS_NS,
  LONGEST_STRAND_NS,
  REGIONS,
  BROADCASTS,
  GAPS,
  UNJOINED_TASKS,
  GRAPH_DETAILS
} graph_detail;

/* A profile's keys, and a sweep's columns. */
extern const char *const graph_detail_names[GRAPH_DETAILS];

typedef struct task_graph {
  uint64_t work_ns;
  uint64_t span_ns;
  uint64_t span_spawns;
  uint64_t steal_ns;     /* 0 if the profile saw none. */
  uint64_t wakeup_ns;    /* Likewise. */
  bool splits_on_demand; /* More workers may get more tasks. */
  uint64_t details[GRAPH_DETAILS];
} task_graph;

/* As measured, and at least 1. */
double graph_parallelism(const task_graph *graph);

/* What it could be without interrupts, and with the most tasks that more workers would get. May be infinite. */
double graph_most_parallelism(const task_graph *graph);

/* Whether the true parallelism may be much more than was measured. */
bool graph_is_floor(const task_graph *graph);

/* Whether it may be much less, since tasks may wait for each other in ways that the profiler cannot see. */
static inline bool graph_may_hide_dependencies(const task_graph *graph) { return graph->details[UNJOINED_TASKS] > 0; }

/* "5.8", "at least 5.8" or "perhaps 5.8". */
const char *graph_parallelism_text(const task_graph *graph);

/* Whether the span is known to be many short steps, so that no one step is to blame for it. */
bool graph_has_only_short_steps(const task_graph *graph);

/* Advice for the two cases above. */
const char *graph_hidden_dependencies_text(const task_graph *graph);
const char *graph_short_steps_text(const task_graph *graph);

#endif
