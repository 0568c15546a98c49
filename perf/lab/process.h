/* Runs a command to its end, with no shell, in a process group of its own that is killed afterwards. */
#ifndef FILCH_PERF_LAB_PROCESS_H
#define FILCH_PERF_LAB_PROCESS_H

#include <signal.h>

#include "perf/lab/text.h"

/* Holds back the signals that would end the lab, so that it can first end the command and save its results. */
typedef struct supervisor {
  int signals; /* A signalfd. */
  sigset_t original_mask;
  int stop_signal; /* 0 until one comes. */
} supervisor;

typedef struct process_request {
  char **words;
  char **environment;
  const char *input_path;
  bool keeps_stdout; /* stderr is always kept. */
  uint64_t timeout_s;
} process_request;

supervisor supervisor_start(void);
void supervisor_finish(supervisor *watch);

/* Gives the failure, or null. `output` gets at least the last MiB that was kept. A stop signal counts as a failure. */
const char *process_run(supervisor *watch, const process_request *request, GString *output, uint64_t *elapsed_ns);

#endif
