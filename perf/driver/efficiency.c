#include "perf/driver/efficiency.h"

#include <stdio.h>

#include "perf/driver/plot.h"
#include "perf/driver/statistics.h"

enum { RUNTIMES = 4, WORKERS = 2, EFFICIENT_PERCENT = 90 };

static const char *const labels[RUNTIMES] = {TASK_RUNTIMES(2)};

/* A step takes a nanosecond or two. */
static const uint64_t steps[] = {4, 8, 16, 24, 32, 48, 64, 128, 256, 512, 1024, 2048, 4096, 16384, 131072, 1048576};
enum { SIZES = sizeof steps / sizeof *steps };

typedef struct point {
  double task_ns;
  double percent[RUNTIMES]; /* 0 for a runtime with no figures. */
} point;

static bool measure(point *measured, uint64_t size, const options *chosen) {
  static contest result;
  static bench_case definition = {.name = "task-size", .entries = {"serial", TASK_RUNTIMES(2)}};
  definition.size = size;
  contest_run(&result, &definition, chosen);
  const entry *const serial = contest_find(&result, "serial");
  if (serial == NULL) return false;
  measured->task_ns = summarise(serial).median;
  printf("%12.1f", measured->task_ns);
  bool is_sound = true;
  for (size_t i = 0; i < RUNTIMES; i++) {
    const entry *const runtime = &result.entries[1 + i];
    is_sound &= runtime->state != ENTRY_FAILED;
    measured->percent[i] = runtime->state == ENTRY_SOUND ? 100 * median_ratio(serial, runtime) / WORKERS : 0;
    printf(" %9.1f%%", measured->percent[i]);
  }
  putchar('\n');
  return is_sound;
}

/* The next size must be efficient too, so that one lucky figure does not decide. */
static void print_smallest(const point *points, size_t runtime) {
  for (size_t i = 0; i + 1 < SIZES; i++) {
    if (points[i].percent[runtime] < EFFICIENT_PERCENT || points[i + 1].percent[runtime] < EFFICIENT_PERCENT) continue;
    printf("%s is %d%% efficient from tasks of %.0f ns\n", labels[runtime], EFFICIENT_PERCENT, points[i].task_ns);
    return;
  }
  printf("%s was never %d%% efficient\n", labels[runtime], EFFICIENT_PERCENT);
}

static void plot(const point *points, const char *directory) {
  FILE *const script = plot_begin(directory, "efficiency", 380);
  fputs("$points << END\nsize", script);
  for (size_t i = 0; i < RUNTIMES; i++) fprintf(script, " %s", labels[i]);
  for (const point *each = points; each < points + SIZES; each++) {
    fprintf(script, "\n%g", each->task_ns);
    for (size_t i = 0; i < RUNTIMES; i++) fprintf(script, " %g", each->percent[i]);
  }
  fprintf(
      script,
      "\nEND\nset logscale x\nset xtics ('10 ns' 10, '100 ns' 100, '1 us' 1e3, '10 us' 1e4, '100 us' 1e5, '1 ms' 1e6)\n"
      "set xlabel 'task size'\nset ylabel 'efficiency (%%)'\nset yrange [0:110]\nset key bottom right\n"
      "plot for [i=2:%d] $points using 1:i title columnhead with linespoints linewidth 2 pointtype 7 pointsize 0.4,"
      " %d notitle dashtype 2 linecolor '#666666'\n",
      1 + RUNTIMES, EFFICIENT_PERCENT);
  plot_end(script);
}

bool measure_efficiency(const options *chosen) {
  printf("\n%12s", "task ns");
  for (size_t i = 0; i < RUNTIMES; i++) printf(" %10s", labels[i]);
  putchar('\n');
  point points[SIZES];
  for (size_t i = 0; i < SIZES; i++) {
    if (!measure(&points[i], steps[i], chosen)) return false;
  }
  for (size_t i = 0; i < RUNTIMES; i++) print_smallest(points, i);
  if (chosen->plot_directory != NULL) plot(points, chosen->plot_directory);
  return true;
}
