/* Takes a sweep's measurements, and saves each as it comes. */
#ifndef FILCH_PERF_LAB_SWEEP_H
#define FILCH_PERF_LAB_SWEEP_H

#include "perf/lab/options.h"
#include "perf/lab/profile.h"

typedef struct sweep {
  sweep_results results;
  profile first;        /* Of the program as it is. */
  const char *csv_path; /* Null if there was nothing to keep, and so no file was touched. */
  bool has_failed;      /* A run, or the file. */
  int stop_signal;      /* 0 unless one cut the sweep short. */
} sweep;

/* Adds to `done->results.measurements`. Exits on a bad path or threshold name, before any file is changed. */
void sweep_run(const options *chosen, sweep *done);

#endif
