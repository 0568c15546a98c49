#include "perf/simulator/machine/backtraces.h"

#include <execinfo.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "perf/simulator/machine/source_lines.h"
#include "perf/simulator/machine/timeline.h"

enum { MOST_FRAMES = 20, MOST_PLACES = 12 };

typedef struct place {
  void *frames[MOST_FRAMES];
  size_t depth;
  uint32_t threads;
} place;

static place places[MOST_PLACES];
static size_t place_count;
static uint32_t threads_elsewhere;

void sim_stuck_thread(void) {
  place here = {0};
  here.depth = (size_t)backtrace(here.frames, MOST_FRAMES);
  size_t i = 0;
  while (i < place_count && memcmp(places[i].frames, here.frames, sizeof here.frames) != 0) i++;
  if (i == MOST_PLACES) {
    threads_elsewhere++;
    return;
  }
  if (i == place_count) places[place_count++] = here;
  places[i].threads++;
}

static void print_place(const place *shared) {
  const char *lines[MOST_FRAMES];
  sim_source_lines((const sim_site *)shared->frames, shared->depth, lines);
  fprintf(stderr, "%" PRIu32 " %s at\n", shared->threads, shared->threads == 1 ? "thread is" : "threads are");
  for (size_t i = 0; i < shared->depth; i++) {
    const bool is_noise = strstr(lines[i], "perf/simulator/machine/") == lines[i] || lines[i][0] == '?';
    if (!is_noise) fprintf(stderr, "    %s\n", lines[i]);
  }
}

/* A thread that has never had a core has no stack to show. */
void sim_print_backtraces(void) {
  for (sim_thread *thread = sim_threads; thread < sim_threads + sim_thread_id_limit; thread++) {
    if (thread->state == SIM_THREAD_LIVE && (thread->has_core || thread->cpu_time > 0 || thread->sleeps > 0)) {
      sim_timeline_visit(thread, sim_stuck_thread);
    }
  }
  for (size_t i = 0; i < place_count; i++) print_place(&places[i]);
  if (threads_elsewhere > 0) fprintf(stderr, "%" PRIu32 " more are elsewhere\n", threads_elsewhere);
}
