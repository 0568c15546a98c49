/* The command line. */
#ifndef FILCH_PERF_DRIVER_OPTIONS_H
#define FILCH_PERF_DRIVER_OPTIONS_H

#include "perf/cases/case.h"

enum { MAX_WORKER_COUNTS = 16 };

typedef enum action { RUN_CASES, LIST_CASES, COUNT_INSTRUCTIONS, MEASURE_EFFICIENCY, SHOW_HELP } action;

typedef struct options {
  action action;
  bool quick;
  uint32_t rounds;
  uint32_t timeout_s;
  uint32_t workers[MAX_WORKER_COUNTS + 1]; /* What "/n" stands for. It ends with 0. */
  const char *csv_path;                    /* May be null. */
  const char *plot_directory;              /* Likewise. */
  const char *only;                        /* Null, or contenders' names with commas between. */
  char *const *filters;                    /* Null-terminated. */
} options;

/* How many the driver may use. */
uint32_t machine_cpus(void);

/* Exits with a message if the command line is unusable. */
options options_parse(int argc, char **argv);

void options_print_help(void);

bool options_select_case(const options *chosen, const bench_case *candidate);
bool options_select_contender(const options *chosen, const char *name);

#endif
