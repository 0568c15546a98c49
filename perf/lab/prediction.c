#include "perf/lab/prediction.h"

#include <math.h>

#include "perf/lab/plot.h"

enum { MOST_CORES_ON_LINEAR_AXES = 16 };

double graph_parallelism(const task_graph *graph) {
  return graph->work_ns > graph->span_ns ? (double)graph->work_ns / fmax((double)graph->span_ns, 1) : 1;
}

const char *graph_parallelism_text(const task_graph *graph) {
  return text("%s%s", graph->splits_on_demand ? "at least " : "", text_ratio(graph_parallelism(graph)));
}

double graph_steal_ns(const task_graph *graph) {
  return graph->steal_ns > 0 ? (double)graph->steal_ns : DEFAULT_STEAL_NS;
}

double graph_wakeup_ns(const task_graph *graph) {
  return graph->wakeup_ns > 0 ? (double)graph->wakeup_ns : DEFAULT_WAKEUP_NS;
}

speedup_range predict(const task_graph *graph, uint64_t cores) {
  if (cores == 1 || graph->work_ns == 0) return (speedup_range){1, 1};
  const double work = (double)graph->work_ns;
  const double span = work / graph_parallelism(graph);
  const double burdened_span = span + (double)graph->span_spawns * graph_steal_ns(graph);
  const double wakeup = graph_wakeup_ns(graph);

  /* Each worker wakes the next, so those beyond this many would come too late to help. */
  const double useful = fmin((double)cores, fmax(2, sqrt(2 * (work - span) / wakeup)));
  const double longest = (work - span) / useful + burdened_span + wakeup * (useful - 1) / 2;
  const double ceiling = graph->splits_on_demand ? INFINITY : graph_parallelism(graph);
  return (speedup_range){.low = work / longest, .high = fmin((double)cores, ceiling)};
}

const char *predicted_range(const task_graph *graph, uint64_t cores) {
  const speedup_range range = predict(graph, cores);
  const char *const low = text_ratio(range.low);
  const char *const high = text_ratio(range.high);
  return low == high ? low : text("%s to %s", low, high);
}

GString *plot_speedup(const task_graph *graph, uint64_t most_cores, const char *measured) {
  GString *const script = plot_start(360, measured != NULL ? "workers" : "cores", "speed-up over one worker");
  g_string_append_printf(script, "set xrange [1:%" PRIu64 "]\n", most_cores);
  g_string_append(script, most_cores > MOST_CORES_ON_LINEAR_AXES ? "set logscale xy 2\nset tics nomirror\n"
                                                                 : "set xtics 1\nset yrange [0:*]\n");
  if (measured != NULL) g_string_append_printf(script, "$measured << END\n%sEND\n", measured);
  if (graph != NULL) {
    g_string_append(script, "$predicted << END\n");
    for (uint64_t cores = 1;; cores = MIN(cores + 1 + cores / 8, most_cores)) {
      const speedup_range range = predict(graph, cores);
      g_string_append_printf(script, "%" PRIu64 " %g %g\n", cores, range.low, range.high);
      if (cores == most_cores) break;
    }
    g_string_append(script, "END\n");
  }
  g_string_append(script, "set samples 17\nplot ");
  if (graph != NULL) {
    g_string_append(script,
                    "$predicted using 1:2:3 with filledcurves fillcolor '#cfe3f2' title 'predicted range', "
                    "$predicted using 1:2 with lines linetype 1 linewidth 1 notitle, "
                    "$predicted using 1:3 with lines linetype 1 linewidth 1 notitle, ");
  }
  g_string_append(script, "x " PLOT_GUIDE " title 'linear'");
  if (measured != NULL) g_string_append(script, ", $measured with linespoints linetype 2 title 'measured'");
  return g_string_append_c(script, '\n');
}
