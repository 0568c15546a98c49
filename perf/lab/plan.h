/* What a sweep will run. */
#ifndef FILCH_PERF_LAB_PLAN_H
#define FILCH_PERF_LAB_PLAN_H

#include "perf/lab/options.h"
#include "perf/lab/profile.h"

typedef struct plan {
  number_list workers;
  uint64_t usable_cores;     /* How many threads can run at once. */
  uint64_t profiled_workers; /* Several, so that steals are measured; but a core each, or spans would stretch. */
  GArray *settings;          /* Each once: the timed ones and the profiled ones. */
} plan;

/* Has the worker counts, and no settings yet. */
plan plan_start(const options *chosen);

/* Adds the settings, given a profile of the program. Exits if a chosen threshold is unknown, or cannot be set. */
void plan_fill(plan *runs, const options *chosen, const profile *first);

/* Exits, with the names that there are, if the program does not declare this one. */
const threshold *require_threshold(const profile *first, const char *name);

#endif
