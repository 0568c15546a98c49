/* A sweep's measurements, and their CSV file. docs/lab.md describes the format. */
#ifndef FILCH_PERF_LAB_SWEEP_FILE_H
#define FILCH_PERF_LAB_SWEEP_FILE_H

#include "perf/lab/prediction.h"

enum { SWEEP_VERSION = 1, MAX_THRESHOLDS = 64, MAX_VALUES = 256, MAX_WORKER_COUNTS = 256 };

/* What one run is given. */
typedef struct setting {
  const char *threshold; /* Empty if only the workers vary. */
  uint64_t default_value;
  uint64_t value;
  uint64_t workers;
  bool is_profiled;
} setting;

typedef struct measurement {
  setting given;
  const char *failure; /* Null if the run went well, and has a time or a graph. */
  bool is_not_applied; /* The failure is that the program used another value, so this one's times mean nothing. */
  uint64_t time_ns;
  task_graph graph;
} measurement;

typedef struct sweep_results {
  const char *command;
  uint64_t usable_cores; /* Of the machine that ran it. */
  GArray *measurements;
} sweep_results;

/* "cutoff=512 on 2 workers". */
const char *setting_describe(const setting *given);

void sweep_file_add_header(GString *csv);
void sweep_file_add_row(GString *csv, const sweep_results *results, const measurement *run);

/* Adds to the measurements, and gives the problem, or null. */
const char *sweep_file_parse(const GString *content, sweep_results *results);

#endif
