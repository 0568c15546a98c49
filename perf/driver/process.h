/* An entry's process. It is stopped between its turns, so that its threads cannot disturb anyone else's. */
#ifndef FILCH_PERF_DRIVER_PROCESS_H
#define FILCH_PERF_DRIVER_PROCESS_H

#include <sys/types.h>

#include "perf/driver/entry.h"

enum { MAX_WRAPPER_WORDS = 8 };

typedef struct process {
  pid_t id; /* 0 when there is none. */
  int channel;
  entry *owner; /* Marked as failed if the process crashes, hangs or fails a check. */
  uint32_t timeout_s;
} process;

/* `wrapper` is null, or a null-terminated command to run the contender under. */
process process_start(entry *owner, const char *const *wrapper, uint32_t timeout_s);

/* A turn has the entry's threshold. If its end returns false, the process has been ended and the reason printed. */
void process_begin_turn(const process *running);
bool process_end_turn(process *running, double *figure);

/* Lets it exit, and notes its peak memory. Does nothing if it has already ended. */
void process_finish(process *running);

#endif
