#include "perf/lab/choice.h"

#include <math.h>

enum { FEWEST_SOUND_RUNS = 3 };

/* Ranks the values that a rule allows: lower is better, and infinity is not allowed. */
typedef double (*score)(const choice *made, const point *candidate);

double choice_time(const choice *made, const point *candidate) {
  const timing *const times = &candidate->timings[made->column];
  const bool counts = !candidate->has_failed && times->runs > 0 && !curve_is_crowded(made->line, made->column);
  return counts ? times->median_ns : INFINITY;
}

bool choice_is_near_best(const choice *made, const point *candidate) {
  return made->fastest != NULL && choice_time(made, candidate) <= NEAR_BEST * choice_time(made, made->fastest);
}

static bool has_enough_parallelism(const choice *made, const point *candidate) {
  if (made->cores == 1) return true;
  return candidate->has_graph && graph_parallelism(&candidate->graph) >= (double)(SLACK * made->cores);
}

static double time_if_ideal(const choice *made, const point *candidate) {
  const bool is_ideal = choice_is_near_best(made, candidate) && has_enough_parallelism(made, candidate);
  return is_ideal ? choice_time(made, candidate) : INFINITY;
}

/* The measured time, carried over to the stated cores by the low end of the prediction. */
static double predicted_time(const choice *made, const point *candidate) {
  if (!candidate->has_graph) return INFINITY;
  return choice_time(made, candidate) * predict(&candidate->graph, made->line->workers[made->column]).low /
         predict(&candidate->graph, made->cores).low;
}

static double less_parallelism(const choice *made, const point *candidate) {
  return candidate->has_graph && isfinite(choice_time(made, candidate)) ? -graph_parallelism(&candidate->graph)
                                                                        : INFINITY;
}

static const point *best_by(const choice *made, score rule) {
  const point *best = NULL;
  for (const point *each = made->line->points; each < made->line->points + made->line->point_count; each++) {
    if (rule(made, each) < (best != NULL ? rule(made, best) : INFINITY)) best = each;
  }
  return best;
}

static const point *default_point(const curve *line) {
  for (const point *each = line->points; each < line->points + line->point_count; each++) {
    if (each->value == line->default_value) return each;
  }
  return NULL;
}

static bool has_times(const curve *line, size_t column) {
  for (const point *each = line->points; each < line->points + line->point_count; each++) {
    if (each->timings[column].runs > 0) return true;
  }
  return false;
}

static score deciding_rule(const choice *made) {
  if (best_by(made, time_if_ideal) != NULL) return time_if_ideal;
  const bool is_measured = made->cores == made->line->workers[made->column];
  return is_measured || best_by(made, predicted_time) == NULL ? choice_time : predicted_time;
}

choice choose(const curve *line, uint64_t cores) {
  choice made = {.line = line};
  for (size_t i = 1; i < line->worker_count && !curve_is_crowded(line, i); i++) {
    if ((cores == 0 || line->workers[i] <= cores) && has_times(line, i)) made.column = i;
  }
  made.cores = cores > 0 ? cores : MIN(line->workers[made.column], line->usable_cores);
  made.fastest = best_by(&made, choice_time);
  if (made.fastest == NULL) return made;

  const score rule = deciding_rule(&made);
  made.recommended = best_by(&made, rule);
  /* A gain that may be noise is no reason to edit a program. */
  const point *const present = default_point(line);
  if (present != NULL && rule(&made, present) <= NEAR_BEST * rule(&made, made.recommended)) made.recommended = present;
  return made;
}

/* "128 to 2048, 32768". */
static const char *near_best_ranges(const choice *made) {
  const curve *const line = made->line;
  const char *ranges = NULL;
  for (size_t i = 0; i < line->point_count; i++) {
    if (!choice_is_near_best(made, &line->points[i])) continue;
    const size_t first = i;
    while (i + 1 < line->point_count && choice_is_near_best(made, &line->points[i + 1])) i++;
    const char *range = text("%" PRIu64, line->points[first].value);
    if (i > first) range = text("%s to %" PRIu64, range, line->points[i].value);
    ranges = ranges != NULL ? text("%s, %s", ranges, range) : range;
  }
  return ranges;
}

static const char *against_default(const choice *made) {
  const point *const present = default_point(made->line);
  if (present == made->recommended) return ", the default";
  if (present == NULL || !isfinite(choice_time(made, present))) return "";
  const double ratio = choice_time(made, made->recommended) / choice_time(made, present);
  return text(", which took %.0f%% %s time than the default of %" PRIu64, 100 * fabs(1 - ratio),
              ratio > 1 ? "more" : "less", present->value);
}

static void advise_on_parallelism(page *out, const choice *made) {
  const point *const chosen = made->recommended;
  if (made->cores == 1) return;
  if (!chosen->has_graph) {
    page_advice(out, "Its parallelism was not measured, so this rests on the times alone.");
    return;
  }
  if (graph_may_hide_dependencies(&chosen->graph)) {
    page_advice(out, graph_hidden_dependencies_text(&chosen->graph));
    return;
  }
  const char *const cores = text_count(made->cores, "core");
  const bool is_enough = has_enough_parallelism(made, chosen);
  const bool may_be_enough = graph_most_parallelism(&chosen->graph) >= (double)(SLACK * made->cores);
  const char *const shortfall = may_be_enough ? "which may be short of" : "short of";
  page_advice(out, text("Its parallelism is %s, %s the %" PRIu64 " that %s want; the predicted speed-up there is %s.",
                        graph_parallelism_text(&chosen->graph), is_enough ? "above" : shortfall, SLACK * made->cores,
                        cores, predicted_range(&chosen->graph, made->cores)));
  if (may_be_enough) return;
  const point *const widest = best_by(made, less_parallelism);
  if (has_enough_parallelism(made, widest)) {
    page_advice(out, "The values that leave enough cost more time than they would save.");
  } else if (graph_most_parallelism(&widest->graph) < (double)(SLACK * made->cores)) {
    page_advice(
        out, text("No value that was tried leaves enough: the most is %s%s. %s",
                  text_ratio(graph_parallelism(&widest->graph)), graph_is_floor(&widest->graph) ? ", as measured" : "",
                  graph_has_only_short_steps(&widest->graph) ? graph_short_steps_text(&widest->graph)
                                                             : "Look for a long serial step."));
  }
}

/* Reasons to doubt the choice. */
static void advise_on_doubts(page *out, const choice *made) {
  const curve *const line = made->line;
  size_t timed = 0;
  size_t noisy = 0;
  size_t near_best = 0;
  bool is_thin = false;
  for (const point *each = line->points; each < line->points + line->point_count; each++) {
    const timing *const times = &each->timings[made->column];
    if (each->has_failed) continue;
    timed++;
    noisy += times->spread > NEAR_BEST - 1;
    near_best += choice_is_near_best(made, each);
    is_thin |= times->runs < FEWEST_SOUND_RUNS;
  }
  if (is_thin) {
    page_advice(out, text("Some values were timed fewer than %d times, so take this as rough.", FEWEST_SOUND_RUNS));
  } else if (2 * noisy > timed) {
    page_advice(out, "Most times vary by over 5% from run to run. Use more --repeats, or a quieter machine.");
  }
  if (timed < 2) return;
  const point *const last = &line->points[line->point_count - 1];
  if (near_best == timed) {
    page_advice(out, "The threshold made no difference. If set-up hides it, time the rest with --time-after.");
  } else if (near_best == 1 && (made->fastest == last || (made->fastest == line->points && line->points->value > 1))) {
    page_advice(out, text("The best is the %s value that was tried. Go further with --values.",
                          made->fastest == last ? "largest" : "smallest"));
  }
}

void advise_on_choice(page *out, const choice *made) {
  const curve *const line = made->line;
  if (curve_is_crowded(line, made->column)) {
    page_advice(out, "Every run had more workers than cores, so no value is recommended. Use fewer --workers.");
    return;
  }
  if (made->fastest == NULL) {
    page_advice(out, "No value ran without a failure, so none is recommended.");
    return;
  }
  page_advice(out, text("Within 5%% of the best on %s: %s.", text_count(line->workers[made->column], "worker"),
                        near_best_ranges(made)));
  page_advice(out, text("For %s, use %s=%" PRIu64 "%s.", text_count(made->cores, "core"), line->threshold,
                        made->recommended->value, against_default(made)));
  advise_on_parallelism(out, made);
  advise_on_doubts(out, made);
}
