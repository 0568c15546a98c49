#include "perf/lab/curve.h"

#include <stdlib.h>

static int order(uint64_t left, uint64_t right) { return (left > right) - (left < right); }

static int by_number(const void *left, const void *right) {
  return order(*(const uint64_t *)left, *(const uint64_t *)right);
}

/* Brings each timing's good runs together, shortest first. */
static int by_setting(const void *left, const void *right) {
  const measurement *const a = left;
  const measurement *const b = right;
  const int orders[] = {g_ascii_strcasecmp(a->given.threshold, b->given.threshold),
                        order(a->given.value, b->given.value), order(a->given.workers, b->given.workers),
                        order(a->time_ns, b->time_ns)};
  for (size_t i = 0; i < G_N_ELEMENTS(orders); i++) {
    if (orders[i] != 0) return orders[i];
  }
  return 0;
}

static double time_at(const measurement *sorted, size_t count, double fraction) {
  const double rank = fraction * (double)(count - 1);
  const size_t lower = (size_t)rank;
  const double weight = rank - (double)lower;
  return (1 - weight) * (double)sorted[lower].time_ns + weight * (double)sorted[MIN(lower + 1, count - 1)].time_ns;
}

static void sum_up(timing *times, const measurement *sorted) {
  times->median_ns = time_at(sorted, times->runs, 0.5);
  times->shortest_ns = time_at(sorted, times->runs, 0);
  times->longest_ns = time_at(sorted, times->runs, 1);
  times->spread = (time_at(sorted, times->runs, 0.75) - time_at(sorted, times->runs, 0.25)) / times->median_ns;
}

static size_t find_workers(const curve *line, uint64_t workers) {
  size_t place = 0;
  while (place < line->worker_count && line->workers[place] != workers) place++;
  return place;
}

static void collect_workers(curve *line, const measurement *runs, const measurement *end) {
  for (const measurement *run = runs; run < end; run++) {
    if (run->given.is_profiled || find_workers(line, run->given.workers) < line->worker_count) continue;
    if (line->worker_count == MAX_WORKER_COUNTS) {
      quit(EXIT_FAILURE, "the sweep has more worker counts than the limit of %d", MAX_WORKER_COUNTS);
    }
    line->workers[line->worker_count++] = run->given.workers;
  }
  qsort(line->workers, line->worker_count, sizeof *line->workers, by_number);
}

static point *point_for(curve *line, uint64_t value) {
  if (line->point_count == 0 || line->points[line->point_count - 1].value != value) {
    if (line->point_count == MAX_VALUES) {
      quit(EXIT_FAILURE, "the sweep has more values than the limit of %d", MAX_VALUES);
    }
    line->points[line->point_count++] = (point){.value = value, .timings = g_new0(timing, line->worker_count)};
  }
  return &line->points[line->point_count - 1];
}

static void collect_points(curve *line, const measurement *runs, const measurement *end) {
  for (const measurement *run = runs; run < end; run++) {
    point *const here = point_for(line, run->given.value);
    if (run->is_not_applied) {
      here->has_failed = true;
      for (size_t i = 0; i < line->worker_count; i++) here->timings[i].has_failed = true;
    }
    if (run->given.is_profiled) {
      if (run->failure != NULL) continue; /* It may only have been too slow, which is the profiler's doing. */
      here->has_graph = true;
      here->graph = run->graph;
      continue;
    }
    timing *const times = &here->timings[find_workers(line, run->given.workers)];
    if (run->failure != NULL) {
      here->has_failed = times->has_failed = true;
    } else {
      sum_up(times, run - times->runs++);
    }
  }
}

static void free_curve(void *allocated) {
  curve *const line = allocated;
  for (size_t i = 0; i < line->point_count; i++) g_free(line->points[i].timings);
  g_free(line);
}

GPtrArray *curves_from(const sweep_results *results) {
  GArray *const sorted = g_array_copy(results->measurements);
  g_array_sort(sorted, by_setting);
  const measurement *const runs = (const measurement *)sorted->data;
  GPtrArray *const curves = g_ptr_array_new_with_free_func(free_curve);
  for (size_t first = 0, end = 0; first < sorted->len; first = end) {
    const setting *const given = &runs[first].given;
    while (end < sorted->len && g_ascii_strcasecmp(runs[end].given.threshold, given->threshold) == 0) end++;
    if (curves->len == MAX_THRESHOLDS) {
      quit(EXIT_FAILURE, "the sweep has more thresholds than the limit of %d", MAX_THRESHOLDS);
    }
    curve *const line = g_new0(curve, 1);
    line->threshold = given->threshold;
    line->default_value = given->default_value;
    line->usable_cores = results->usable_cores;
    g_ptr_array_add(curves, line);
    collect_workers(line, runs + first, runs + end);
    collect_points(line, runs + first, runs + end);
    if (line->worker_count == 0) g_ptr_array_remove(curves, line);
  }
  g_array_unref(sorted);
  return curves;
}
