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
  const char *label; /* Text to look for, or null. Without it only stderr is kept. */
  uint64_t timeout_s;
} process_request;

supervisor supervisor_start(void);
void supervisor_finish(supervisor *watch);

/* Gives the failure, or null. A stop signal counts as a failure. `output` gets at least the last MiB that was kept, and
 * the last label with what closely follows it, however early that came. */
const char *process_run(supervisor *watch, const process_request *request, GString *output, uint64_t *elapsed_ns);

#endif
