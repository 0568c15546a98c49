/* How far a program should scale. docs/lab.md derives the formula. */
#ifndef FILCH_PERF_LAB_PREDICTION_H
#define FILCH_PERF_LAB_PREDICTION_H

#include "perf/lab/text.h"

enum {
  DEFAULT_STEAL_NS = 500,
  DEFAULT_WAKEUP_NS = 50000,
  SLACK = 10 /* With so much parallelism for each core, the span adds at most a tenth to the time. */
};

typedef struct task_graph {
  uint64_t work_ns;
  uint64_t span_ns;
  uint64_t span_spawns;
  uint64_t steal_ns;     /* 0 if the profile saw none. */
  uint64_t wakeup_ns;    /* Likewise. */
  bool splits_on_demand; /* More workers may get more tasks, so the parallelism is only a floor. */
} task_graph;

typedef struct speedup_range {
  double low;
  double high;
} speedup_range;

/* At least 1. */
double graph_parallelism(const task_graph *graph);

/* "5.8", or "at least 5.8". */
const char *graph_parallelism_text(const task_graph *graph);

double graph_steal_ns(const task_graph *graph);
double graph_wakeup_ns(const task_graph *graph);

/* Over one worker. */
speedup_range predict(const task_graph *graph, uint64_t cores);

/* "1.8 to 2.0", or just "2.0". */
const char *predicted_range(const task_graph *graph, uint64_t cores);

/* A plot of the range, and of `measured`: lines of workers and speed-up, or null. The graph may be null instead. */
GString *plot_speedup(const task_graph *graph, uint64_t most_cores, const char *measured);

#endif
