#include "perf/lab/sweep_report.h"

#include <math.h>

#include "perf/lab/choice.h"
#include "perf/lab/plot.h"

enum { LISTED_FAILURES = 100, MOST_VALUE_LABELS = 10, LONGEST_VALUE_LABEL = 9999999 };

static const char *time_cell(const timing *times) {
  if (times->has_failed) return "failed";
  return times->runs > 0 ? text_duration(times->median_ns) : "-";
}

static const char *spread_cell(const timing *times) {
  return times->runs > 1 && !times->has_failed ? text("%.1f%%", 100 * times->spread) : "-";
}

static void tabulate_values(page *out, const choice *made) {
  const curve *const line = made->line;
  table rows = table_start(line->worker_count + 5, 1);
  table_add(&rows, "", "value", NULL);
  for (size_t i = 0; i < line->worker_count; i++) table_add(&rows, text_count(line->workers[i], "worker"), NULL);
  table_add(&rows, "vs best", "spread", "parallelism", NULL);
  for (const point *each = line->points; each < line->points + line->point_count; each++) {
    if (each == made->recommended) rows.marked_row = (size_t)(each - line->points) + 1;
    const char *const otherwise = each->value == line->default_value ? "default" : "";
    table_add(&rows, each == made->recommended ? "use" : otherwise, text("%" PRIu64, each->value), NULL);
    for (size_t i = 0; i < line->worker_count; i++) table_add(&rows, time_cell(&each->timings[i]), NULL);
    const double time = choice_time(made, each);
    table_add(&rows, isfinite(time) ? text("+%.1f%%", 100 * (time / choice_time(made, made->fastest) - 1)) : "-",
              spread_cell(&each->timings[made->column]), each->has_graph ? graph_parallelism_text(&each->graph) : "-",
              NULL);
  }
  page_table(out, &rows);
  page_note(out, text("Times are medians. \"vs best\" and the spread between quartiles are on %s.",
                      text_count(line->workers[made->column], "worker")));
}

/* The values are evenly spaced, which suits any ladder, and one with 0 in it too. */
static GString *start_value_plot(const choice *made, size_t height, const char *y_label) {
  const curve *const line = made->line;
  GString *const script = plot_start(height, plot_label(line->threshold, "threshold"), y_label);
  g_string_append_printf(script, "set lmargin 10\nset xrange [-0.5:%zu-0.5]\nset xtics (", line->point_count);
  for (size_t i = 0; i < line->point_count; i += 1 + (line->point_count - 1) / MOST_VALUE_LABELS) {
    const uint64_t value = line->points[i].value;
    g_string_append_printf(script, "%s'%s' %zu", i > 0 ? ", " : "",
                           value > LONGEST_VALUE_LABEL ? text("%.2g", (double)value) : text("%" PRIu64, value), i);
  }
  g_string_append(script, ")\n");
  for (size_t i = 0; i < line->point_count; i++) {
    if (!choice_is_near_best(made, &line->points[i])) continue;
    g_string_append_printf(script,
                           "set object rectangle from %zu-0.5, graph 0 to %zu+0.501, graph 1 behind "
                           "fillcolor '#e2f3ea' fillstyle solid noborder\n",
                           i, i);
  }
  const size_t chosen = (size_t)(made->recommended - line->points);
  g_string_append_printf(
      script, "set arrow from %zu, graph 0 to %zu, graph 1 nohead linecolor '#009e73' linewidth 1.5\n", chosen, chosen);
  return script;
}

static GString *plot_times(const choice *made) {
  const curve *const line = made->line;
  GString *const script = start_value_plot(made, 360, "time (ms)");
  g_autoptr(GString) command = g_string_new("plot ");
  double shortest_ns = INFINITY;
  double longest_ns = 0;
  for (size_t column = 0; column < line->worker_count; column++) {
    g_string_append_printf(script, "$times%zu << END\n", column);
    const size_t empty_length = script->len;
    for (size_t i = 0; i < line->point_count; i++) {
      const timing *const times = &line->points[i].timings[column];
      if (times->runs == 0 || times->has_failed) continue;
      g_string_append_printf(script, "%zu %g %g %g\n", i, times->median_ns / 1e6, times->shortest_ns / 1e6,
                             times->longest_ns / 1e6);
      shortest_ns = fmin(shortest_ns, times->shortest_ns);
      longest_ns = fmax(longest_ns, times->longest_ns);
    }
    if (script->len > empty_length) {
      g_string_append_printf(command,
                             "$times%zu with yerrorbars linetype %zu linewidth 1 pointtype -1 notitle, "
                             "$times%zu with linespoints linetype %zu title '%s', ",
                             column, column + 1, column, column + 1, text_count(line->workers[column], "worker"));
    }
    g_string_append(script, "END\n");
  }
  const char *const scale = longest_ns > 20 * shortest_ns
                                ? text("set logscale y 2\nset yrange [%g:%g]", shortest_ns / 1.25e6, longest_ns / 0.8e6)
                                : "set yrange [0:*]";
  g_string_append_printf(script,
                         "%s\n%skeyentry with boxes fillcolor '#e2f3ea' title 'within 5%%', "
                         "keyentry with lines linecolor '#009e73' linewidth 1.5 title 'recommended'\n",
                         scale, command->str);
  return script;
}

static GString *plot_parallelism(const choice *made) {
  const curve *const line = made->line;
  GString *const script = start_value_plot(made, 280, "parallelism");
  g_string_append(script, "$parallelism << END\n");
  for (size_t i = 0; i < line->point_count; i++) {
    const point *const each = &line->points[i];
    if (each->has_graph) g_string_append_printf(script, "%zu %g\n", i, graph_parallelism(&each->graph));
  }
  g_string_append_printf(script,
                         "END\nset logscale y\nset yrange [1:*]\nset format y '%%.0f'\nset samples 2\n"
                         "plot $parallelism with linespoints linetype 1 title 'measured', "
                         "%" PRIu64 " " PLOT_GUIDE " title 'enough for %s'\n",
                         SLACK * made->cores, text_count(made->cores, "core"));
  return script;
}

/* The prediction is of what was profiled. If much more was timed, the two speed-ups are of different things. */
static void compare_time_with_work(page *out, const point *chosen) {
  const double time = chosen->timings->median_ns;
  const double work = (double)chosen->graph.work_ns;
  if (!chosen->has_graph || time < 1.5 * work) return;
  page_advice(out, text("A run on 1 worker took %s, but the prediction covers only the profile's %s of work. If the "
                        "rest is set-up, leave it out with --time-after.",
                        text_duration(time), text_duration(work)));
}

static void report_speedup(page *out, const choice *made, const point *chosen, const char *suffix) {
  const curve *const line = made->line;
  const bool has_baseline = line->workers[0] == 1 && chosen->timings->runs > 0 && !chosen->timings->has_failed;
  const task_graph *const graph = chosen->has_graph ? &chosen->graph : NULL;
  page_heading(out, text("Speed-up%s", suffix));
  table rows = table_start(5, 0);
  table_add(&rows, "workers", "time", "runs", "measured", "predicted", NULL);
  g_autoptr(GString) measured = g_string_new(NULL);
  uint64_t most_cores = made->cores;
  for (size_t i = 0; i < line->worker_count; i++) {
    const timing *const times = &chosen->timings[i];
    const bool has_speedup = has_baseline && times->runs > 0 && !times->has_failed;
    const double speedup = has_speedup ? chosen->timings->median_ns / times->median_ns : 0;
    const bool has_cores = !curve_is_crowded(line, i);
    if (has_cores) most_cores = MAX(most_cores, line->workers[i]);
    if (has_speedup && has_cores) g_string_append_printf(measured, "%" PRIu64 " %g\n", line->workers[i], speedup);
    table_add(&rows, text("%" PRIu64, line->workers[i]), time_cell(times), text("%zu", times->runs),
              has_speedup ? text("%.2f", speedup) : "-",
              graph != NULL && has_cores && line->workers[i] > 1 ? predicted_range(graph, line->workers[i]) : "-",
              NULL);
  }
  page_table(out, &rows);
  if (has_baseline) compare_time_with_work(out, chosen);
  if (most_cores > 1 && (has_baseline || graph != NULL)) {
    page_plot(out, plot_speedup(graph, most_cores, has_baseline ? measured->str : NULL),
              text("Speed-up%s. The band is a prediction, from the work and the span.", suffix));
  }
}

static void report_threshold(page *out, const choice *made) {
  const char *const name = made->line->threshold;
  page_heading(out, text("Threshold %s", name));
  advise_on_choice(out, made);
  if (made->recommended != NULL) {
    page_plot(out, plot_times(made), text("Time against %s: the median, with the shortest and longest run.", name));
  }
  tabulate_values(out, made);
  if (made->recommended == NULL) return;
  if (made->recommended->has_graph) {
    page_plot(out, plot_parallelism(made), text("Parallelism against %s, from one profiled run each.", name));
  }
  report_speedup(out, made, made->recommended, text(" with %s=%" PRIu64, name, made->recommended->value));
}

static void report_failures(page *out, const sweep_results *results) {
  size_t count = 0;
  for (size_t i = 0; i < results->measurements->len; i++) {
    const measurement *const run = &g_array_index(results->measurements, measurement, i);
    if (run->failure == NULL) continue;
    if (++count == 1) page_heading(out, "Failed runs");
    if (count <= LISTED_FAILURES) page_paragraph(out, text("%s: %s", setting_describe(&run->given), run->failure));
  }
  if (count > LISTED_FAILURES)
    page_note(out, text("Not listed: %zu more, which the CSV has.", count - LISTED_FAILURES));
}

static void report_crowding(page *out, const sweep_results *results) {
  for (size_t i = 0; i < results->measurements->len; i++) {
    if (g_array_index(results->measurements, measurement, i).given.workers <= results->usable_cores) continue;
    page_paragraph(out, text("The machine had %s. Times on more workers than that are shown, but decide nothing.",
                             text_count(results->usable_cores, "usable core")));
    return;
  }
}

void report_sweep(page *out, const sweep_results *results, uint64_t cores) {
  GPtrArray *const curves = curves_from(results);
  page_title(out, "Sweep of", results->command);
  if (curves->len == 0) page_paragraph(out, "No run was timed.");
  if (curves->len > 1) page_paragraph(out, "Each threshold was varied alone, with the others unchanged.");
  report_crowding(out, results);
  report_failures(out, results);
  for (size_t i = 0; i < curves->len; i++) {
    const curve *const line = curves->pdata[i];
    const choice made = choose(line, cores);
    if (line->threshold[0] != '\0') {
      report_threshold(out, &made);
    } else {
      page_paragraph(out, "The program declares no threshold with filch_threshold, so only the workers were varied.");
      report_speedup(out, &made, line->points, "");
    }
  }
  g_ptr_array_unref(curves);
}
