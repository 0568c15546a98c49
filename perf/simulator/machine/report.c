#include "perf/simulator/machine/report.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "perf/simulator/machine/cores.h"
#include "perf/simulator/machine/source_lines.h"

enum { TABLE_SIZE = 16381, MOST_LINES = 12 };

/* Lines with a smaller share of the cores' time are left out. */
#define LEAST_PERCENT 0.05

typedef struct entry {
  sim_site site;
  sim_time total;
  uint64_t count;
  const char *source_line;
} entry;

static entry tables[SIM_ACTIVITIES][TABLE_SIZE];
static sim_site sleep_sites[SIM_MAX_THREADS];
static sim_time started_at, busy_time_at_start;

sim_time sim_total_work, sim_work_end;

/* In a full table, the last entry tried takes the time. */
void sim_report_add(sim_activity activity, sim_time duration, sim_site site) {
  entry *const table = tables[activity];
  size_t i = (uintptr_t)site % TABLE_SIZE;
  for (size_t tries = 0; table[i].site != site && table[i].site != NULL && tries < TABLE_SIZE; tries++) {
    i = (i + 1) % TABLE_SIZE;
  }
  table[i].site = site;
  table[i].total += duration;
  table[i].count++;
}

void sim_report_sleep_begins(sim_site site) { sleep_sites[sim_self->id] = site; }

static void note_sleep(const sim_thread *thread) {
  if (sleep_sites[thread->id] == NULL) return;
  sim_note(SIM_ASLEEP, sim_self->now - sim_later(thread->asleep_since, started_at), sleep_sites[thread->id]);
  sleep_sites[thread->id] = NULL;
}

void sim_report_sleep_ends(void) { note_sleep(sim_self); }

void sim_report_restart(void) {
  if (sim_settings.reports) memset(tables, 0, sizeof tables);
  started_at = sim_self->now;
  busy_time_at_start = sim_cores_busy_time();
}

static double percent(sim_time time) {
  return 100 * (double)time / (double)sim_later(sim_self->now - started_at, 1) / sim_settings.cores;
}

static int longest_first(const void *left, const void *right) {
  const entry *const a = left;
  const entry *const b = right;
  return a->total != b->total ? (a->total < b->total) - (a->total > b->total)
                              : (a->site > b->site) - (a->site < b->site);
}

/* Sorts the table, and joins the sites of each source line. Returns how many entries were in use. */
static size_t gather_lines(entry *table) {
  static sim_site sites[TABLE_SIZE];
  static const char *lines[TABLE_SIZE];
  qsort(table, TABLE_SIZE, sizeof *table, longest_first);
  size_t count = 0;
  for (; count < TABLE_SIZE && table[count].total > 0; count++) sites[count] = table[count].site;
  sim_source_lines(sites, count, lines);
  for (size_t i = 0; i < count; i++) {
    table[i].source_line = lines[i];
    entry *same = table;
    while (strcmp(same->source_line, lines[i]) != 0) same++;
    if (same == &table[i]) continue;
    same->total += table[i].total;
    same->count += table[i].count;
    table[i].total = 0;
  }
  qsort(table, count, sizeof *table, longest_first);
  return count;
}

/* Returns the activity's total. */
static sim_time print_activity(entry *table, const char *title) {
  const size_t count = gather_lines(table);
  sim_time total = 0;
  for (size_t i = 0; i < count; i++) total += table[i].total;
  fprintf(stderr, "%5.1f%%  %s\n", percent(total), title);
  for (size_t i = 0; i < count && i < MOST_LINES && percent(table[i].total) >= LEAST_PERCENT; i++) {
    fprintf(stderr, "    %5.1f%% %9" PRIu64 " x %8.0f ns  %s\n", percent(table[i].total), table[i].count,
            (double)table[i].total / (double)table[i].count / SIM_NS, table[i].source_line);
  }
  return total;
}

void sim_report_print(void) {
  static const char *const titles[SIM_ACTIVITIES] = {
      [SIM_WORKING] = "working", [SIM_MISSING] = "stalled on cache lines",  [SIM_PAUSING] = "pausing in spin loops",
      [SIM_ASLEEP] = "asleep",   [SIM_READING_CLOCK] = "reading the clock", [SIM_IN_KERNEL] = "in system calls"};
  sim_catch_up();
  for (uint32_t id = 0; id < sim_thread_id_limit; id++) note_sleep(&sim_threads[id]);
  fflush(stdout);
  fprintf(stderr, "Simulated: %" PRIu32 " cores for %.1f us. Shares are of the cores' time.\n", sim_settings.cores,
          (double)(sim_self->now - started_at) / SIM_US);
  sim_time rest = sim_cores_busy_time() - busy_time_at_start;
  for (sim_activity activity = 0; activity < SIM_ASLEEP; activity++) {
    rest -= print_activity(tables[activity], titles[activity]);
  }
  fprintf(stderr, "%5.1f%%  on cache hits, interrupts and switches\n", percent(sim_later(rest, 0)));
  print_activity(tables[SIM_ASLEEP], titles[SIM_ASLEEP]);
  sim_settings.reports = false;
}
