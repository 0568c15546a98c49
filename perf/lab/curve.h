/* A sweep's measurements, summed up for each threshold, value and worker count. */
#ifndef FILCH_PERF_LAB_CURVE_H
#define FILCH_PERF_LAB_CURVE_H

#include "perf/lab/sweep_file.h"

typedef struct timing {
  size_t runs; /* 0 if there is no time. */
  double median_ns;
  double shortest_ns;
  double longest_ns;
  double spread; /* The interquartile range, as a fraction of the median. */
  bool has_failed;
} timing;

typedef struct point {
  uint64_t value;
  timing *timings; /* One for each of the curve's worker counts. */
  bool has_failed; /* On any of them. */
  bool has_graph;
  task_graph graph;
} point;

typedef struct curve {
  const char *threshold; /* Empty if only the workers vary. */
  uint64_t default_value;
  uint64_t workers[MAX_WORKER_COUNTS]; /* Rising. */
  size_t worker_count;
  uint64_t usable_cores;    /* More workers than this took turns, so their times say nothing of more cores. */
  point points[MAX_VALUES]; /* By rising value. */
  size_t point_count;
} curve;

static inline bool curve_is_crowded(const curve *line, size_t column) {
  return line->workers[column] > line->usable_cores;
}

/* A curve for each threshold that has a timed run, by name. Freeing the array frees them. Exits past a limit. */
GPtrArray *curves_from(const sweep_results *results);

#endif
