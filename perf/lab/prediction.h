/* How far a program should scale. docs/lab.md derives the formula. */
#ifndef FILCH_PERF_LAB_PREDICTION_H
#define FILCH_PERF_LAB_PREDICTION_H

#include "perf/lab/graph.h"

typedef struct speedup_range {
  double low;
  double high;
} speedup_range;

double graph_steal_ns(const task_graph *graph);
double graph_wakeup_ns(const task_graph *graph);

/* Over one worker. The low end allows only for the dependencies that the profile saw. */
speedup_range predict(const task_graph *graph, uint64_t cores);

/* "1.8 to 2.0", just "2.0", or "at most 2.0" if dependencies may be hidden. */
const char *predicted_range(const task_graph *graph, uint64_t cores);

/* A plot of the range, and of `measured`: lines of workers and speed-up, or null. The graph may be null instead. */
GString *plot_speedup(const task_graph *graph, uint64_t most_cores, const char *measured);

#endif
