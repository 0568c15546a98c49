/* Times a serial run and then a parallel one, and checks that they agree. Both must run the same algorithm, so that
 * the speed-up on one worker is about 1. */
#ifndef FILCH_EXAMPLES_SUPPORT_COMPARISON_H
#define FILCH_EXAMPLES_SUPPORT_COMPARISON_H

#include <filch/filch.h>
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

/* Times the function on a runtime of one worker, for an algorithm that has no plain serial form, and restarts the
 * watch. The caller fills in the result. */
timed_run stopwatch_lap_alone(stopwatch *watch, filch_function function, void *context);

/* Prints a heading and one row, named by the format. If the results differ, it fails instead. */
void report(FILE *stream, timed_run serial, timed_run parallel, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

#endif
