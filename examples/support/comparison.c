#include "examples/support/comparison.h"

#include <inttypes.h>
#include <stdarg.h>
#include <time.h>

#include "examples/support/command.h"

static stopwatch read_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (stopwatch){(double)now.tv_sec + (double)now.tv_nsec * 1e-9, filch_counters_read(NULL).steals};
}

stopwatch stopwatch_start(void) {
  (void)filch_worker_count();
  return read_now();
}

timed_run stopwatch_lap(stopwatch *watch, uint64_t result) {
  const stopwatch start = *watch;
  *watch = read_now();
  return (timed_run){result, watch->seconds - start.seconds, watch->steals - start.steals};
}

timed_run stopwatch_lap_alone(stopwatch *watch, filch_function function, void *context) {
  filch_runtime *one_worker = NULL;
  filch_status status = filch_runtime_create(&(filch_runtime_config){.workers = 1}, &one_worker);
  *watch = read_now();
  if (status == FILCH_OK) status = filch_runtime_run(one_worker, function, context);
  const timed_run alone = stopwatch_lap(watch, 0);
  if (status != FILCH_OK) fail("cannot run on one worker: %s", filch_status_string(status));
  (void)filch_runtime_destroy(one_worker);
  *watch = read_now();
  return alone;
}

void report(FILE *stream, timed_run serial, timed_run parallel, const char *format, ...) {
  if (parallel.result != serial.result) {
    fail("the parallel result is %" PRIu64 ", but the serial result is %" PRIu64, parallel.result, serial.result);
  }
  char name[64];
  va_list values;
  va_start(values, format);
  vsnprintf(name, sizeof name, format, values);
  va_end(values);

  fprintf(stream, "%-18s %14s %12s %12s %9s %8s\n", "example", "result", "serial", "parallel", "speed-up", "steals");
  fprintf(stream, "%-18s %14" PRIu64 " %9.2f ms %9.2f ms %8.2fx %8" PRIu64 "\n", name, parallel.result,
          serial.seconds * 1e3, parallel.seconds * 1e3, serial.seconds / parallel.seconds, parallel.steals);
  finish_output();
}
