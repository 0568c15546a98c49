#include "perf/lab/prediction.h"

#include <math.h>

#include "perf/lab/plot.h"
#include "runtime/scheduler/tuning.h"

enum { AUTOMATIC_CHUNK_NS = 5000, DEFAULT_STEAL_NS = 500, DEFAULT_WAKEUP_NS = 50000, MOST_CORES_ON_LINEAR_AXES = 16 };

double graph_steal_ns(const task_graph *graph) {
  return graph->steal_ns > 0 ? (double)graph->steal_ns : DEFAULT_STEAL_NS;
}

double graph_wakeup_ns(const task_graph *graph) {
  return graph->wakeup_ns > 0 ? (double)graph->wakeup_ns : DEFAULT_WAKEUP_NS;
}

/* What it costs to spread a region over workers: so much at once, and so much more for each doubling of them. */
typedef struct spreading {
  double first_ns, doubling_ns;
} spreading;

/* Fitted to the simulator; check-prediction shows how well. */
static const spreading by_broadcast = {500, 250}, by_stealing = {0, 2500};
static const double wakeups_per_doubling = 0.65;

/* A short region ends before all the workers have joined it, so it takes the time of the number that suits it best. */
static double region_ns(double work, double cores, spreading cost) {
  const double workers = fmin(cores, fmax(2, work * G_LN2 / cost.doubling_ns));
  return fmin(work, work / workers + cost.first_ns + cost.doubling_ns * log2(workers));
}

/* The workers are asleep at first. They spin through a later gap unless it is long, or long beside their own work. */
static double regions_from_sleep(const task_graph *graph, double work_per_worker) {
  const double gaps = (double)graph->details[GAPS];
  const double spin = fmin(FILCH_MOST_SPIN_NS, FILCH_SPIN_PER_WORK * work_per_worker);
  return (double)graph->details[LEAST_SPAN_NS] < gaps * spin && graph->details[LEAST_SPAN_NS] > 0 ? 1 : 1 + gaps;
}

/* The time of the work that is off the span, with the regions taken to be alike in size. */
static double regions_ns(const task_graph *graph, double work, double cores) {
  const double regions = fmax((double)graph->details[REGIONS], 1);
  const double each = work / regions;
  const double wakeup = graph_wakeup_ns(graph);
  const double cold = fmin(regions, regions_from_sleep(graph, each / cores));
  const double broadcast = (regions - cold) * fmin((double)graph->details[BROADCASTS] / regions, 1);
  /* A broadcast's shares are equal, so its longest chunk, which the span has counted, lies within a share. */
  const double chunk = fmax((double)graph->span_ns - (double)graph->details[LEAST_SPAN_NS], 0) / regions;
  const double counted = fmin(fmin(chunk, AUTOMATIC_CHUNK_NS), each / cores);
  return cold * region_ns(each, cores, (spreading){wakeup, wakeups_per_doubling * wakeup}) +
         broadcast * (region_ns(each, cores, by_broadcast) - counted) +
         (regions - cold - broadcast) * region_ns(each, cores, by_stealing);
}

speedup_range predict(const task_graph *graph, uint64_t cores) {
  if (cores == 1 || graph->work_ns == 0) return (speedup_range){1, 1};
  const double work = (double)graph->work_ns;
  /* Interrupts are no part of the graph, but they delay a loop on any machine. */
  const double span = fmin(work, work / graph_parallelism(graph) + (double)graph->details[INTERRUPTIONS_NS]);
  const double stealing = (double)graph->span_spawns * graph_steal_ns(graph);
  const double longest = span + fmax(stealing, regions_ns(graph, work - span, (double)cores));
  return (speedup_range){.low = work / longest, .high = fmin((double)cores, graph_most_parallelism(graph))};
}

const char *predicted_range(const task_graph *graph, uint64_t cores) {
  const speedup_range range = predict(graph, cores);
  const char *const low = text_ratio(range.low);
  const char *const high = text_ratio(range.high);
  if (graph_may_hide_dependencies(graph)) return text("at most %s", high);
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
      const double low = graph_may_hide_dependencies(graph) ? 1 : range.low;
      g_string_append_printf(script, "%" PRIu64 " %g %g\n", cores, low, range.high);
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
