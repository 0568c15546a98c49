#include "perf/lab/profile_advice.h"

#include <math.h>

enum {
  SMALL_NS = 1000, /* About two steals. */
  FEWEST_TO_MATTER = 1000,
  USUAL_CORES = 8 /* Parallelism is called short by this count, unless another is given. */
};

static bool is_kind(const site *place, const char *kind) { return strcmp(place->kind, kind) == 0; }

const char *site_entries(const site *place) {
  if (is_kind(place, "loop")) return "chunks";
  if (is_kind(place, "merge")) return "merges";
  return is_kind(place, "job") ? "jobs" : "tasks";
}

double site_entries_in(const site *place, size_t buckets) {
  double entries = 0;
  for (size_t i = 0; i < buckets; i++) entries += (double)place->histogram[i];
  return entries;
}

double work_outside_tasks(const profile *recorded) {
  double outside = (double)recorded->graph.work_ns;
  for (size_t i = 0; i < recorded->site_count; i++) outside -= (double)recorded->sites[i].self_ns;
  return fmax(outside, 0);
}

static void advise_on_shortage(page *out, const profile *recorded, uint64_t cores) {
  const task_graph *const graph = &recorded->graph;
  const double outside = work_outside_tasks(recorded);
  const bool has_short_steps = graph_has_only_short_steps(graph);
  if (outside > (double)graph->span_ns / 2) {
    page_advice(out, text("%s of the work ran outside any task%s", text_percent(outside, (double)graph->work_ns),
                          has_short_steps ? ", between the parallel parts."
                                          : ". If that is set-up, leave it out with filch_profile_start and "
                                            "filch_profile_stop."));
  }
  if (graph_may_hide_dependencies(graph)) return;
  if (graph_most_parallelism(graph) >= (double)(SLACK * cores)) return; /* There may be no shortage. */
  page_advice(out,
              has_short_steps
                  ? graph_short_steps_text(graph)
                  : "For more parallelism, shorten the span: split the longest serial steps, or lower a threshold.");
}

static const char *meaning_of_parallelism(const task_graph *graph) {
  if (graph->splits_on_demand) return "since the program splits its work on demand, and more cores may get more tasks";
  if (graph_is_floor(graph)) return "which is only a floor, since interrupts lengthen a span whose steps are so short";
  const uint64_t most_cores = (uint64_t)fmin(ceil(round(10 * graph_parallelism(graph)) / 10), 0x1p63);
  return text("so more than %s will not help", text_count(most_cores, "core"));
}

static void state_parallelism(page *out, const task_graph *graph) {
  if (graph_may_hide_dependencies(graph)) {
    page_advice(out, graph_hidden_dependencies_text(graph));
    return;
  }
  const uint64_t busy_cores = (uint64_t)(graph_parallelism(graph) / SLACK);
  page_advice(out, text("The parallelism is %s, %s.%s", graph_parallelism_text(graph), meaning_of_parallelism(graph),
                        busy_cores < 2 ? "" : text(" It is enough to keep about %" PRIu64 " cores busy.", busy_cores)));
  const double interruptions = (double)graph->details[INTERRUPTIONS_NS];
  if (interruptions > (double)graph->span_ns / 4) {
    page_advice(out, text("The span leaves out %s of rare, slow chunks in repeated loops, which look like interrupts. "
                          "If they are the program's own, the parallelism may be as low as %s.",
                          text_duration(interruptions),
                          text_ratio(fmax(1, (double)graph->work_ns / ((double)graph->span_ns + interruptions)))));
  }
}

static void advise_on_parallelism(page *out, const profile *recorded, uint64_t cores) {
  const task_graph *const graph = &recorded->graph;
  state_parallelism(out, graph);
  if (cores > 1) {
    page_advice(
        out, text("On %" PRIu64 " cores, which want a parallelism of %" PRIu64 ", the predicted speed-up is %s.", cores,
                  SLACK * cores, predicted_range(graph, cores)));
  }
  const uint64_t wanted = cores > 0 ? cores : USUAL_CORES;
  if (cores != 1 && graph_parallelism(graph) < (double)(SLACK * wanted)) advise_on_shortage(out, recorded, wanted);

  const double stealing = (double)graph->span_spawns * graph_steal_ns(graph);
  if (stealing > fmax((double)graph->span_ns, (double)graph->work_ns / SLACK / USUAL_CORES)) {
    page_advice(out, text("One path has %s, and stealing each would take %s, more than the span. If one loop makes "
                          "them, use filch_parallel_for, which splits in halves.",
                          text_count(graph->span_spawns, "spawn"), text_duration(stealing)));
  }
}

/* Null if the user does not choose the sizes. A reduction's merges follow its chunks. */
static const char *cure_for_small(const site *place) {
  if (place->sized_by == SIZER_LIBRARY || is_kind(place, "merge")) return NULL;
  if (is_kind(place, "task")) return "Few are worth a steal, so a threshold that makes fewer may be faster.";
  if (!is_kind(place, "loop"))
    return "Queueing them is a large part of their cost, so try giving each a batch of work.";
  return place->sized_by == SIZER_USER ? "Try a larger grain, or FILCH_AUTO_GRAIN."
                                       : "If you chose the loop's grain, try a larger one.";
}

static void advise_on_size(page *out, const profile *recorded, const site *place) {
  static const char *const kinds[] = {"task", "loop", "merge", "group", "job", NULL};
  if (!g_strv_contains(kinds, place->kind)) {
    page_advice(out, text("%s has the kind '%s', which this filch-lab does not know, so its sizes get no advice.",
                          place->name, place->kind));
    return;
  }
  if (cure_for_small(place) == NULL) return;
  size_t buckets = 0;
  while (buckets < recorded->bound_count && recorded->bounds_ns[buckets] <= SMALL_NS) buckets++;
  const double all = site_entries_in(place, recorded->bound_count + 1);
  const double small = site_entries_in(place, buckets);
  if (small < FEWEST_TO_MATTER || small < all / 2) return;

  /* The lowest bound that still covers nearly all of the small ones says most. */
  while (site_entries_in(place, buckets - 1) >= 0.9 * small) buckets--;
  page_advice(
      out, text("%s of %s's %s are under %s. %s", text_percent(site_entries_in(place, buckets), all), place->name,
                site_entries(place), text_duration((double)recorded->bounds_ns[buckets - 1]), cure_for_small(place)));
}

void advise_on_profile(page *out, const profile *recorded, uint64_t cores) {
  if (recorded->site_count == 0) {
    page_advice(out, "No task, loop or job ran during the recording, so more cores will not help.");
    return;
  }
  advise_on_parallelism(out, recorded, cores);
  for (size_t i = 0; i < MIN(recorded->site_count, LISTED_SITES); i++) {
    advise_on_size(out, recorded, &recorded->sites[i]);
  }
  if (recorded->correction_ns > recorded->graph.work_ns) {
    page_advice(out, text("The tasks are too short to time well: profiling them cost %s, more than the work. Take "
                          "the work, the span and the predictions as rough.",
                          text_duration((double)recorded->correction_ns)));
  }
}
