#include "perf/lab/graph.h"

#include <math.h>

enum { INTERRUPT_NS = 20000, LONG_STEP_NS = 100000 };

/* The most of a thread's time that interrupts are assumed to take. */
static const double interrupted_share = 0.03;

/* A span counts as exact if this much of it is certain. */
static const double exact_share = 0.9;

const char *const graph_detail_names[GRAPH_DETAILS] = {[LEAST_SPAN_NS] = "least_span_ns",
                                                       [INTERRUPTIONS_NS] = "interruptions_ns",
                                                       [LONGEST_STRAND_NS] = "longest_strand_ns",
                                                       [REGIONS] = "regions",
                                                       [BROADCASTS] = "broadcasts",
                                                       [GAPS] = "gaps",
                                                       [UNJOINED_TASKS] = "unjoined_tasks"};

double graph_parallelism(const task_graph *graph) {
  return graph->work_ns > graph->span_ns ? (double)graph->work_ns / fmax((double)graph->span_ns, 1) : 1;
}

/* The longest path seeks out interrupts: it may pick up one at each spawn, or nearly all that there were. */
static double least_span_ns(const task_graph *graph) {
  const double certain = (double)graph->details[LEAST_SPAN_NS];
  if (graph->splits_on_demand) return certain;
  const double noise =
      fmin(interrupted_share * (double)graph->work_ns, INTERRUPT_NS * ((double)graph->span_spawns + 1));
  const double longest = (double)graph->details[LONGEST_STRAND_NS];
  return fmax(certain, fmax((double)graph->span_ns - noise, longest >= LONG_STEP_NS ? longest - INTERRUPT_NS : 0));
}

bool graph_is_floor(const task_graph *graph) {
  return graph->splits_on_demand || least_span_ns(graph) < exact_share * (double)graph->span_ns;
}

double graph_most_parallelism(const task_graph *graph) {
  if (!graph_is_floor(graph)) return graph_parallelism(graph);
  const double least = least_span_ns(graph);
  return least > 0 ? fmax((double)graph->work_ns / least, graph_parallelism(graph)) : INFINITY;
}

const char *graph_parallelism_text(const task_graph *graph) {
  const char *const ratio = text_ratio(graph_parallelism(graph));
  if (graph_may_hide_dependencies(graph)) return text("perhaps %s", ratio);
  return graph_is_floor(graph) ? text("at least %s", ratio) : ratio;
}

bool graph_has_only_short_steps(const task_graph *graph) {
  const uint64_t longest = graph->details[LONGEST_STRAND_NS];
  const double mean = (double)graph->span_ns / ((double)graph->span_spawns + 1);
  return longest > 0 && longest < graph->span_ns / 4 && mean < LONG_STEP_NS;
}

const char *graph_hidden_dependencies_text(const task_graph *graph) {
  return text(
      "The profiler cannot know the parallelism: %s handed out more work and did not wait for it. If that work depends "
      "only on the task that handed it out, the parallelism is about %s. If a counter or a flag of yours joins several "
      "tasks, it may be far less. Declare such dependencies with filch_group_spawn_after, which the profiler follows: "
      "see docs/dependencies.md.",
      text_count(graph->details[UNJOINED_TASKS], "task"), text_ratio(graph_parallelism(graph)));
}

const char *graph_short_steps_text(const task_graph *graph) {
  return text(
      "The span is a chain of short steps, with %s along it, so no one step is to blame. Fuse loops, or give each "
      "more work.",
      text_count(graph->span_spawns, "spawn"));
}
