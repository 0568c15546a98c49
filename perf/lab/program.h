/* The user's program, as the subject of measurements. */
#ifndef FILCH_PERF_LAB_PROGRAM_H
#define FILCH_PERF_LAB_PROGRAM_H

#include "perf/lab/options.h"
#include "perf/lab/process.h"
#include "perf/lab/profile.h"

typedef struct program {
  const options *chosen;
  supervisor watch;
  char **held; /* The NAME=VALUE entries of the lab's own FILCH_THRESHOLDS, which hold unless they are being varied. */
} program;

program program_start(const options *chosen);
void program_finish(program *subject);

/* Its command line, as a shell would take it. */
const char *program_command(const program *subject);

/* The name in an entry of `held`. */
const char *program_held_name(const char *entry);

/* One run. A profiled one also fills `recorded`, which the caller frees. */
measurement program_measure(program *subject, setting given, profile *recorded);

#endif
