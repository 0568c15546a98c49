/* Times a library's work on its own threads and on filch's, and checks that the outputs are the same. */
#ifndef FILCH_EXAMPLES_CLIENTS_TRIAL_H
#define FILCH_EXAMPLES_CLIENTS_TRIAL_H

#include <stddef.h>
#include <stdint.h>

typedef struct bytes {
  void *data;
  size_t size;
} bytes;

typedef struct trial {
  bytes output;   /* A copy, which compare_trials() frees. */
  double seconds; /* The best of a few runs. */
  uint64_t steals;
  size_t threads; /* Of the whole process, after the last run. */
} trial;

/* The work returns memory of its own. That is overwritten between runs, so that stale output cannot pass for new. */
trial run_trial(bytes (*work)(void *context), void *context);

/* Prints a row. It fails instead if the outputs differ, or if the process had any thread but filch's workers. */
void compare_trials(const char *name, trial on_own_threads, trial on_filch);

#endif
