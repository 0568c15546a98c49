/* One case, run: its entries take turns, round by round, so that a drifting machine treats them alike. */
#ifndef FILCH_PERF_DRIVER_CONTEST_H
#define FILCH_PERF_DRIVER_CONTEST_H

#include "perf/cases/case.h"
#include "perf/driver/entry.h"
#include "perf/driver/options.h"

typedef struct contest {
  const bench_case *definition;
  bool reduced; /* Run at less than the case's size. */
  size_t entry_count;
  entry entries[MAX_ENTRIES];
} contest;

void contest_run(contest *result, const bench_case *definition, const options *chosen);

/* Null if the entry has no figures. Exits if the case has no such entry. */
const entry *contest_find(const contest *result, const char *label);

#endif
