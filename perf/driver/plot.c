#include "perf/driver/plot.h"

#include <err.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "perf/common/number.h"
#include "perf/driver/statistics.h"

enum { FILCH_COLOUR = 0x0072b2, PEER_COLOUR = 0x999999, ROW_HEIGHT = 24, MARGINS = 90 };

void plot_prepare(const char *directory) {
  if ((mkdir(directory, 0777) != 0 && errno != EEXIST) || access(directory, W_OK) != 0) {
    err(EXIT_USAGE, "cannot write to %s", directory);
  }
  signal(SIGPIPE, SIG_IGN); /* A gnuplot that has failed is reported at the plot's end. */
}

/* NOLINTBEGIN(concurrency-mt-unsafe,cert-env33-c): the driver has one thread, and the command is a constant. */
FILE *plot_begin(const char *directory, const char *name, size_t height) {
  setenv("PLOT_DIRECTORY", directory, 1);
  setenv("PLOT_NAME", name, 1);
  FILE *const script = popen("gnuplot >\"$PLOT_DIRECTORY/$PLOT_NAME.svg\"", "we");
  if (script == NULL) err(EXIT_FAILURE, "cannot run gnuplot");
  fprintf(script,
          "set terminal svg size 720,%zu font 'sans-serif,12' noenhanced background 'white'\n"
          "set border 3 linecolor '#666666'\nset tics nomirror\n",
          height);
  return script;
}
/* NOLINTEND(concurrency-mt-unsafe,cert-env33-c) */

void plot_end(FILE *script) {
  if (pclose(script) != 0) warnx("gnuplot failed, so a plot is missing");
}

void plot_contest(const char *directory, const contest *result) {
  size_t rows = 0;
  for (size_t i = 0; i < result->entry_count; i++) rows += result->entries[i].state == ENTRY_SOUND;
  if (rows == 0) return;
  const bench_case *const definition = result->definition;
  FILE *const script = plot_begin(directory, definition->name, MARGINS + rows * ROW_HEIGHT);
  fputs("$rows << END\n", script);
  double longest = 1e-9;
  for (const entry *row = result->entries; row < result->entries + result->entry_count; row++) {
    if (row->state != ENTRY_SOUND) continue;
    const double median = summarise(row).median;
    if (median > longest) longest = median;
    fprintf(script, "%s %g %d\n", row->label, median, strstr(row->label, "filch") != NULL ? FILCH_COLOUR : PEER_COLOUR);
  }
  fprintf(script,
          "END\nset title \"%s\"\nset xlabel '%s (lower is better)'\nset xrange [0:%g]\nset yrange [%zu-0.4:-0.6]\n"
          "set ytics scale 0\nunset key\nset style fill solid noborder\n"
          "plot $rows using ($2/2):0:($2/2):(0.35):3:ytic(1) with boxxyerror linecolor rgb variable,"
          " '' using 2:0:(sprintf($2 < 100 ? '%%.3g' : '%%.0f', $2)) with labels left offset 0.5,0\n",
          definition->title, definition->unit, 1.12 * longest, rows);
  plot_end(script);
}
