/* The benchmark driver. It links no runtime: every contender is a program of its own. */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "perf/common/number.h"
#include "perf/driver/csv.h"
#include "perf/driver/efficiency.h"
#include "perf/driver/instructions.h"
#include "perf/driver/plot.h"
#include "perf/driver/table.h"

static void list_cases(const options *chosen) {
  putchar('\n');
  for (size_t i = 0; case_at(i) != NULL; i++) {
    const bench_case *const listed = case_at(i);
    if (!options_select_case(chosen, listed)) continue;
    printf("%-20s %s%s\n", listed->name, listed->title, listed->on_request ? " (only when named)" : "");
  }
}

static FILE *open_csv(const char *path) {
  if (path == NULL) return NULL;
  FILE *const file = fopen(path, "we");
  if (file == NULL) err(EXIT_USAGE, "cannot write %s", path);
  csv_write_heading(file);
  return file;
}

/* False if a contender failed. */
static bool run_cases(const options *chosen) {
  FILE *const csv = open_csv(chosen->csv_path);
  printf("Rounds: %" PRIu32 "%s\n", chosen->rounds,
         chosen->quick ? ", at quick sizes that say little about speed" : "");
  size_t outcomes[OUTCOME_COUNT] = {0};
  size_t failures = 0;
  for (size_t i = 0; case_at(i) != NULL; i++) {
    if (!options_select_case(chosen, case_at(i))) continue;
    static contest result;
    contest_run(&result, case_at(i), chosen);
    const verdicts judged = judge(&result);
    table_print_contest(&result, &judged);
    if (chosen->plot_directory != NULL) plot_contest(chosen->plot_directory, &result);
    if (csv != NULL) {
      csv_write_contest(csv, &result, &judged);
      if (fflush(csv) != 0) err(EXIT_FAILURE, "cannot write %s", chosen->csv_path);
    }
    for (size_t j = 0; j < judged.count; j++) outcomes[judged.each[j].outcome]++;
    for (size_t j = 0; j < result.entry_count; j++) failures += result.entries[j].state == ENTRY_FAILED;
  }
  if (csv != NULL) fclose(csv);
  printf("\nTargets: %zu met, %zu missed, %zu not judged. Failed entries: %zu.\n", outcomes[MET], outcomes[MISSED],
         outcomes[NOT_JUDGED], failures);
  return failures == 0;
}

int main(int argc, char **argv) {
  setlinebuf(stdout); /* A long run shows its progress through a pipe too. */
  const options chosen = options_parse(argc, argv);
  bool sound = true;
  if (chosen.action == SHOW_HELP) {
    options_print_help();
  } else {
    if (chosen.plot_directory != NULL) plot_prepare(chosen.plot_directory);
    table_print_setting();
    if (chosen.action == MEASURE_EFFICIENCY) sound = measure_efficiency(&chosen);
    if (chosen.action == LIST_CASES) list_cases(&chosen);
    if (chosen.action == RUN_CASES) sound = run_cases(&chosen);
    if (chosen.action == COUNT_INSTRUCTIONS) sound = count_instructions(&chosen);
  }
  if (fflush(stdout) != 0 || ferror(stdout)) errx(EXIT_FAILURE, "cannot write the results");
  return sound ? EXIT_SUCCESS : EXIT_FAILURE;
}
