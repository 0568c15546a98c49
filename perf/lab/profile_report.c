#include "perf/lab/profile_report.h"

#include <math.h>

#include "perf/lab/plot.h"
#include "perf/lab/profile_advice.h"

enum { MOST_PREDICTED_CORES = 256, PLOTTED_SITES = 8, MOST_NAMED_ROWS = 32, ROW_PIXELS = 26 };

static const char *bound_name(const profile *recorded, size_t bound) {
  const double nanoseconds = (double)recorded->bounds_ns[bound];
  const char *const unit = strchr(text_duration(nanoseconds), ' ');
  return text("%g%s", g_ascii_strtod(text_duration(nanoseconds), NULL), unit);
}

/* The bucket that holds the entry at this fraction of the way from the smallest to the largest. */
static const char *size_at(const profile *recorded, const site *place, double fraction) {
  const size_t last = recorded->bound_count;
  const double wanted = fraction * site_entries_in(place, last + 1);
  if (wanted == 0) return "-";
  size_t bucket = 0;
  while (bucket < last && site_entries_in(place, bucket + 1) < wanted) bucket++;
  return bucket < last ? text("< %s", bound_name(recorded, bucket)) : text("> %s", bound_name(recorded, last - 1));
}

/* All sites are drawn over the same buckets, so that they can be compared. */
static GString *plot_sizes(const profile *recorded, const site *place) {
  size_t first = recorded->bound_count;
  size_t last = 0;
  for (const site *each = recorded->sites; each < recorded->sites + recorded->site_count; each++) {
    for (size_t bucket = 0; bucket <= recorded->bound_count; bucket++) {
      if (each->histogram[bucket] == 0) continue;
      first = MIN(first, bucket);
      last = MAX(last, bucket);
    }
  }
  GString *const script = plot_start(220, "size", text("%% of %s", site_entries(place)));
  g_string_append_printf(script, "set xrange [%zu-1.5:%zu+1.5]\nset yrange [0:*]\nset xtics (", first, last);
  const size_t step = last - first > 10 ? 3 : 1; /* Every third bound is a power of ten. */
  for (size_t i = 0; i < recorded->bound_count; i += step) {
    g_string_append_printf(script, "%s'%s' %zu.5", i > 0 ? ", " : "", bound_name(recorded, i), i);
  }
  g_string_append(script, ")\n$sizes << END\n");
  const double all = site_entries_in(place, recorded->bound_count + 1);
  double tallest = 0;
  for (size_t bucket = first; bucket <= last; bucket++) {
    const double percent = 100 * (double)place->histogram[bucket] / all;
    tallest = fmax(tallest, percent);
    if (percent > 0) g_string_append_printf(script, "%zu %g\n", bucket, percent);
  }
  g_string_append_printf(script, "END\nset ytics %d\nset boxwidth 0.9\nplot $sizes with boxes linetype 1 notitle\n",
                         tallest > 50 ? 25 : 10);
  return script;
}

static void report_sites(page *out, const profile *recorded, const char *suffix) {
  page_heading(out, text("Task sizes%s", suffix));
  const double work = (double)recorded->graph.work_ns;
  table rows = table_start(7, 2);
  table_add(&rows, "name", "kind", "count", "own work", "share", "median size", "largest", NULL);
  for (const site *each = recorded->sites; each < recorded->sites + MIN(recorded->site_count, LISTED_SITES); each++) {
    table_add(&rows, each->name, each->kind, text("%" PRIu64, each->count), text_duration((double)each->self_ns),
              text_percent((double)each->self_ns, work), size_at(recorded, each, 0.5), size_at(recorded, each, 1),
              NULL);
  }
  const double outside = work_outside_tasks(recorded);
  table_add(&rows, "(outside any task)", "", "", text_duration(outside), text_percent(outside, work), "", "", NULL);
  page_table(out, &rows);
  if (recorded->site_count > LISTED_SITES) {
    page_note(out, text("Not listed: %zu more, with less work.", recorded->site_count - LISTED_SITES));
  }
  page_note(out, "A task's size includes all that it spawned; its own work does not.");

  for (const site *each = recorded->sites; each < recorded->sites + MIN(recorded->site_count, PLOTTED_SITES); each++) {
    if (site_entries_in(each, recorded->bound_count + 1) == 0) continue;
    page_plot(out, plot_sizes(recorded, each), text("The sizes of %s's %s.", each->name, site_entries(each)));
  }
}

static double worker_ns(const worker *thread) {
  return (double)thread->working_ns + (double)thread->stealing_ns + (double)thread->asleep_ns;
}

static GString *plot_workers(const profile *recorded) {
  const size_t count = recorded->worker_count;
  GString *const script = plot_start(110 + ROW_PIXELS * MIN(count, MOST_NAMED_ROWS), "time (ms)", "");
  g_string_append_printf(script, "unset grid\nset xrange [0:*]\nset yrange [%zu.6:0.4]\nset ytics (", count);
  for (size_t i = 0; i < count; i += 1 + (count - 1) / MOST_NAMED_ROWS) {
    const char *const label = plot_label(recorded->workers[i].name, text("row %zu", i + 1));
    g_string_append_printf(script, "%s'%s' %zu", i > 0 ? ", " : "", label, i + 1);
  }
  g_string_append(script, ")\n$workers << END\n");
  for (size_t i = 0; i < count; i++) {
    const worker *const thread = &recorded->workers[i];
    const double working = (double)thread->working_ns;
    g_string_append_printf(script, "%zu 0 %g %g %g\n", i + 1, working / 1e6,
                           (working + (double)thread->stealing_ns) / 1e6, worker_ns(thread) / 1e6);
  }
  return g_string_append(
      script,
      "END\nplot $workers using 2:1:2:3:($1-0.4):($1+0.4) with boxxyerror linetype 1 title 'working', "
      "$workers using 3:1:3:4:($1-0.4):($1+0.4) with boxxyerror linetype 5 title 'stealing', "
      "$workers using 4:1:4:5:($1-0.4):($1+0.4) with boxxyerror linecolor '#d5dae1' title 'asleep'\n");
}

static void report_workers(page *out, const profile *recorded, const char *suffix) {
  page_heading(out, text("Worker time%s", suffix));
  table rows = table_start(6, 1);
  table_add(&rows, "thread", "working", "stealing", "asleep", "busy", "steals", NULL);
  double all_ns = 0;
  for (const worker *each = recorded->workers; each < recorded->workers + recorded->worker_count; each++) {
    table_add(&rows, each->name, text_duration((double)each->working_ns), text_duration((double)each->stealing_ns),
              text_duration((double)each->asleep_ns), text_percent((double)each->working_ns, worker_ns(each)),
              text("%" PRIu64, each->steals), NULL);
    all_ns += worker_ns(each);
  }
  page_table(out, &rows);
  if (all_ns > 0)
    page_plot(out, plot_workers(recorded), "What each thread did. Working leaves out the profiler's time.");
}

void report_profile_details(page *out, const profile *recorded, const char *suffix) {
  if (recorded->site_count > 0) report_sites(out, recorded, suffix);
  if (recorded->worker_count > 0) report_workers(out, recorded, suffix);
}

static void report_prediction(page *out, const task_graph *graph) {
  page_heading(out, "Predicted speed-up");
  table rows = table_start(9, 1);
  table_add(&rows, "cores", NULL);
  for (uint64_t cores = 2; cores <= MOST_PREDICTED_CORES; cores *= 2) table_add(&rows, text("%" PRIu64, cores), NULL);
  table_add(&rows, "high", NULL);
  for (uint64_t cores = 2; cores <= MOST_PREDICTED_CORES; cores *= 2) {
    table_add(&rows, text_ratio(predict(graph, cores).high), NULL);
  }
  table_add(&rows, "low", NULL);
  for (uint64_t cores = 2; cores <= MOST_PREDICTED_CORES; cores *= 2) {
    table_add(&rows, graph_may_hide_dependencies(graph) ? "?" : text_ratio(predict(graph, cores).low), NULL);
  }
  page_table(out, &rows);
  page_note(out, "This is a prediction, not a measurement. Memory bandwidth or locks can make it lower still.");
  page_note(out, text("It allows %s for a steal (%s) and %s for a wake-up (%s).", text_duration(graph_steal_ns(graph)),
                      graph->steal_ns > 0 ? "measured" : "the default", text_duration(graph_wakeup_ns(graph)),
                      graph->wakeup_ns > 0 ? "measured" : "the default"));
  page_plot(out, plot_speedup(graph, MOST_PREDICTED_CORES, NULL), "Predicted speed-up, from the work and the span.");
}

static void report_thresholds(page *out, const profile *recorded) {
  page_heading(out, "Thresholds");
  table rows = table_start(3, 1);
  table_add(&rows, "name", "default", "this run", NULL);
  for (size_t i = 0; i < recorded->threshold_count; i++) {
    const threshold *const each = &recorded->thresholds[i];
    table_add(&rows, each->name, text("%" PRIu64, each->default_value), text("%" PRIu64, each->value), NULL);
  }
  page_table(out, &rows);
}

void report_profile(page *out, const profile *recorded, uint64_t cores) {
  const task_graph *const graph = &recorded->graph;
  page_title(out, "Profile of", recorded->program);
  const char *const parallelism = graph_may_hide_dependencies(graph) ? "unknown" : graph_parallelism_text(graph);
  const figure headline[] = {{"work", text_duration((double)graph->work_ns)},
                             {"span", text_duration((double)graph->span_ns)},
                             {"parallelism", parallelism},
                             {"profiled for", text_duration((double)recorded->elapsed_ns)}};
  page_figures(out, headline, G_N_ELEMENTS(headline));
  page_heading(out, "Advice");
  advise_on_profile(out, recorded, cores);
  if (recorded->site_count > 0) report_prediction(out, graph);
  report_profile_details(out, recorded, "");
  if (recorded->threshold_count > 0) report_thresholds(out, recorded);
}
