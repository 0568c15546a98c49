#include "perf/driver/table.h"

#include <inttypes.h>
#include <stdio.h>

#include "perf/driver/statistics.h"

enum { LABEL_WIDTH = 18, FIGURE_WIDTH = 10, RATIO_WIDTH = 14, MAX_BASELINES = 2 };

void table_print_setting(void) {
  printf("CPUs: %" PRIu32 "\n", machine_cpus());
  printf("Build: %s\nContenders:", contender_build);
  for (const contender *each = contenders; each->name != NULL; each++) {
    if (each->program == NULL) continue;
    printf(" %s", each->name);
    if (each->version[0] != '\0') printf(" (%s)", each->version);
  }
  putchar('\n');
  for (const contender *each = contenders; each->name != NULL; each++) {
    if (each->program == NULL) printf("Skipping %s, which needs %s\n", each->name, each->packages);
  }
}

/* About four significant digits, and never an exponent. */
static void print_figure(double figure) {
  const int decimals = (figure < 1000) + (figure < 100) + (figure < 10);
  printf(" %*.*f", FIGURE_WIDTH, decimals, figure);
}

static void print_heading(const contest *result, const char *const *baselines) {
  const bench_case *const definition = result->definition;
  printf("\n%s: %s (%s", definition->name, definition->title, definition->unit);
  if (result->entries[0].size != WHOLE_INPUT) printf(", size %" PRIu64, result->entries[0].size);
  printf(")\n  %*s %*s  spread %*s peak MiB", LABEL_WIDTH, "", FIGURE_WIDTH, "median", FIGURE_WIDTH, "best");
  for (size_t i = 0; i < MAX_BASELINES && baselines[i] != NULL; i++) {
    char heading[sizeof "vs " + LABEL_SIZE];
    snprintf(heading, sizeof heading, "vs %s", baselines[i]);
    printf(" %*s", RATIO_WIDTH, heading);
  }
  putchar('\n');
}

static void print_row(const contest *result, const entry *row, const char *const *baselines, const verdicts *judged) {
  const summary scores = summarise(row);
  print_figure(scores.median);
  printf(" %6.1f%%", 100 * scores.spread);
  print_figure(scores.best);
  printf(" %8.1f", (double)row->peak_kib / 1024);
  for (size_t i = 0; i < MAX_BASELINES && baselines[i] != NULL; i++) {
    const entry *const baseline = contest_find(result, baselines[i]);
    if (baseline != NULL) {
      printf(" %*.3f%c", RATIO_WIDTH - 1, median_ratio(row, baseline), ratio_is_unsteady(row, baseline) ? '~' : ' ');
    } else {
      printf(" %*s", RATIO_WIDTH, "-");
    }
  }
  if (row->is_tuned) printf("  threshold %" PRIu32, row->threshold);
  const char *separator = "  ";
  for (const verdict *given = judged->each; given < judged->each + judged->count; given++) {
    if (given->subject != row) continue;
    printf("%s%s: %s", separator, outcome_name(given->outcome), given->text);
    separator = "; ";
  }
}

void table_print_contest(const contest *result, const verdicts *judged) {
  const char *const baselines[MAX_BASELINES] = {result->entries[0].label, result->definition->second_baseline};
  print_heading(result, baselines);
  for (const entry *row = result->entries; row < result->entries + result->entry_count; row++) {
    printf("  %-*s", LABEL_WIDTH, row->label);
    if (row->state == ENTRY_SOUND) {
      print_row(result, row, baselines, judged);
    } else {
      printf(" %*s", FIGURE_WIDTH, row->state == ENTRY_FAILED ? "FAILED" : "skipped");
    }
    putchar('\n');
  }
}
