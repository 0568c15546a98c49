#include "perf/driver/csv.h"

#include <inttypes.h>

#include "perf/driver/statistics.h"

void csv_write_heading(FILE *file) {
  fputs(
      "case,contender,workers,processes,size,threshold,unit,rounds,median,spread,best,peak_kib,baseline,ratio,"
      "targets\n",
      file);
}

static void write_row(FILE *file, const contest *result, const entry *row, const verdicts *judged) {
  const summary scores = summarise(row);
  fprintf(file, "%s,%s,%" PRIu32 ",%d,%" PRIu64 ",%" PRIu32 ",%s,%" PRIu32 ",", result->definition->name,
          row->contender->name, row->workers, 1 + row->has_rival, row->size, row->threshold, result->definition->unit,
          row->rounds);
  fprintf(file, "%.7g,%.4f,%.7g,%" PRIu64 ",", scores.median, scores.spread, scores.best, row->peak_kib);

  const entry *const baseline = &result->entries[0];
  fprintf(file, "%s,", baseline->label);
  if (baseline->state == ENTRY_SOUND) fprintf(file, "%.4f", median_ratio(row, baseline));

  fputs(",\"", file);
  const char *separator = "";
  for (const verdict *given = judged->each; given < judged->each + judged->count; given++) {
    if (given->subject != row) continue;
    fprintf(file, "%s%s: %s", separator, outcome_name(given->outcome), given->text);
    separator = "; ";
  }
  fputs("\"\n", file);
}

void csv_write_contest(FILE *file, const contest *result, const verdicts *judged) {
  for (const entry *row = result->entries; row < result->entries + result->entry_count; row++) {
    if (row->state == ENTRY_SOUND) write_row(file, result, row, judged);
  }
}
