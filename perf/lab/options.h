/* The command line. */
#ifndef FILCH_PERF_LAB_OPTIONS_H
#define FILCH_PERF_LAB_OPTIONS_H

#include "perf/lab/sweep_file.h"

/* Rising, with no repeats. Empty if the option was not given. */
typedef struct number_list {
  uint64_t numbers[MAX_VALUES];
  size_t count;
} number_list;

typedef struct options {
  bool is_sweep;
  char **operands; /* Null-terminated: the file to report on, or the program and its arguments. */
  const char *html_path;
  uint64_t cores; /* 0 if not given. */

  const char *csv_path;
  const char *input_path;
  const char *time_label;
  const char *thresholds[MAX_THRESHOLDS];
  size_t threshold_count;
  number_list values;
  number_list workers;
  uint64_t repeats;
  uint64_t timeout_s;
} options;

/* Exits after --help, --version or a mistake. */
void options_parse(int argc, char **argv, options *chosen);

/* False if the list is full. */
bool number_list_add(number_list *list, uint64_t number);

#endif
