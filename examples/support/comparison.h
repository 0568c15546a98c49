/* Times a serial run and then a parallel one, and checks that they agree. */
#ifndef FILCH_EXAMPLES_SUPPORT_COMPARISON_H
#define FILCH_EXAMPLES_SUPPORT_COMPARISON_H

#include <stdint.h>
#include <stdio.h>

typedef struct timed_run {
  uint64_t result;
  double seconds;
  uint64_t steals;
} timed_run;

typedef struct stopwatch {
  double seconds;
  uint64_t steals;
} stopwatch;

/* Starts the runtime first, so that no lap pays for that. */
stopwatch stopwatch_start(void);

/* Ends one run and begins the next. It takes the result so that the compiler cannot put the work off until later. */
timed_run stopwatch_lap(stopwatch *watch, uint64_t result);

/* Prints a heading and one row, named by the format. If the results differ, it fails instead. */
void report(FILE *stream, timed_run serial, timed_run parallel, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

#endif
