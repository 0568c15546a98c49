#include "perf/lab/plan.h"

#include <stdlib.h>

#include "runtime/platform/placement.h"

enum { LADDER_LENGTH = 9, SMALLEST_SIZE = 64 };

plan plan_start(const options *chosen) {
  filch_placement placement;
  if (filch_placement_create(&(filch_placement_request){.pinning = FILCH_PIN_OFF}, &placement) != FILCH_OK) {
    quit(EXIT_FAILURE, "cannot count the cores");
  }
  const uint64_t cores = placement.workers; /* What the library's default runtime would have here. */
  plan runs = {chosen->workers, .usable_cores = placement.parallelism,
               .settings = g_array_new(FALSE, FALSE, sizeof(setting))};
  filch_placement_destroy(&placement);
  if (runs.workers.count == 0) {
    for (uint64_t workers = 1; workers < cores; workers *= 2) number_list_add(&runs.workers, workers);
    number_list_add(&runs.workers, cores);
    if (chosen->cores > 0 && chosen->cores < cores) number_list_add(&runs.workers, chosen->cores);
  }
  const uint64_t most = runs.workers.numbers[runs.workers.count - 1];
  runs.profiled_workers = MIN(MAX(most, 2), cores);
  return runs;
}

static number_list ladder_around(uint64_t middle) {
  number_list ladder = {.numbers = {middle}, .count = 1};
  if (middle == 0 || middle > UINT32_MAX) { /* "Automatic" or "never", which says nothing of the scale. */
    for (uint64_t value = 1; ladder.count < LADDER_LENGTH; value *= 8) number_list_add(&ladder, value);
    return ladder;
  }
  /* In 256ths. A small threshold may be a depth, where each step halves the tasks, so its rungs are close. */
  static const uint64_t close[] = {32, 64, 128, 192, 384, 512, 1024, 2048};
  static const uint64_t wide[] = {1, 4, 16, 64, 1024, 4096, 16384, 65536};
  for (size_t i = 0; i < G_N_ELEMENTS(wide); i++) {
    const uint64_t value = middle * (middle < SMALLEST_SIZE ? close : wide)[i] / 256;
    number_list_add(&ladder, MAX(value, 1));
  }
  while (ladder.count < LADDER_LENGTH) number_list_add(&ladder, 4 * ladder.numbers[ladder.count - 1]);
  return ladder;
}

static void add_value(plan *runs, const threshold *varied, uint64_t value) {
  setting given = {varied->name, varied->default_value, value, runs->profiled_workers, .is_profiled = true};
  g_array_append_val(runs->settings, given);
  given.is_profiled = false;
  for (size_t i = 0; i < runs->workers.count; i++) {
    given.workers = runs->workers.numbers[i];
    g_array_append_val(runs->settings, given);
  }
}

const threshold *require_threshold(const profile *first, const char *name) {
  const threshold *const found = profile_threshold(first, name);
  if (found != NULL) return found;
  const char *known = "none";
  for (size_t i = 0; i < first->threshold_count; i++) {
    known = i == 0 ? text("'%s'", first->thresholds->name) : text("%s, '%s'", known, first->thresholds[i].name);
  }
  quit(EXIT_USAGE, "the program has no threshold named '%s'; it declares %s", name, known);
}

static bool is_chosen(const options *chosen, const profile *first, const threshold *declared) {
  bool is_named = false;
  for (size_t i = 0; i < chosen->threshold_count; i++) {
    is_named |= require_threshold(first, chosen->thresholds[i]) == declared;
  }
  return chosen->threshold_count > 0 ? is_named : profile_threshold(first, declared->name) == declared;
}

/* FILCH_THRESHOLDS has no way to spell these. */
static void require_usable_name(const char *name) {
  if (name[0] != '\0' && strchr(name, ',') == NULL) return;
  quit(EXIT_FAILURE,
       "the threshold '%s' cannot be varied, since its name %s; rename it, or choose others with --threshold", name,
       name[0] == '\0' ? "is empty" : "has a comma");
}

void plan_fill(plan *runs, const options *chosen, const profile *first) {
  if (first->threshold_count == 0) {
    if (chosen->threshold_count > 0) require_threshold(first, chosen->thresholds[0]);
    if (chosen->values.count > 0) quit(EXIT_USAGE, "--values needs a threshold, and the program declares none");
    add_value(runs, &(threshold){.name = ""}, 0);
  }
  size_t varied_count = 0;
  for (size_t i = 0; i < first->threshold_count; i++) {
    const threshold *const declared = &first->thresholds[i];
    if (!is_chosen(chosen, first, declared)) continue;
    require_usable_name(declared->name);
    if (++varied_count > MAX_THRESHOLDS) {
      quit(EXIT_USAGE, "the program declares over %d thresholds; choose some with --threshold", MAX_THRESHOLDS);
    }
    const number_list values = chosen->values.count > 0 ? chosen->values : ladder_around(declared->default_value);
    for (size_t rung = 0; rung < values.count; rung++) add_value(runs, declared, values.numbers[rung]);
  }
}
