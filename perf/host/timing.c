#include "perf/host/timing.h"

#include <errno.h>
#include <time.h>

static const uint64_t trial_ns = 5 * NS_PER_MS;
static const uint64_t window_ns = 40 * NS_PER_MS;

static uint64_t read_clock(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return (uint64_t)now.tv_sec * NS_PER_S + (uint64_t)now.tv_nsec;
}

uint64_t wall_ns(void) { return read_clock(CLOCK_MONOTONIC); }

uint64_t process_cpu_ns(void) { return read_clock(CLOCK_PROCESS_CPUTIME_ID); }

void compute_for(uint64_t ns) {
  const uint64_t end = read_clock(CLOCK_THREAD_CPUTIME_ID) + ns;
  while (read_clock(CLOCK_THREAD_CPUTIME_ID) < end) continue;
}

void sleep_for(uint64_t ns) {
  struct timespec left = {.tv_sec = (time_t)(ns / NS_PER_S), .tv_nsec = (long)(ns % NS_PER_S)};
  while (nanosleep(&left, &left) != 0 && errno == EINTR) continue;
}

static uint64_t time_calls(void (*function)(void *context), void *context, uint64_t calls) {
  const uint64_t start = wall_ns();
  for (uint64_t i = 0; i < calls; i++) function(context);
  return wall_ns() - start;
}

double time_repeated(void (*function)(void *context), void *context) {
  uint64_t calls = 1;
  uint64_t elapsed = time_calls(function, context, calls);
  if (elapsed >= window_ns) return (double)elapsed;

  /* The trials use at most half of the calls, and the measurement the other half. */
  while (elapsed < trial_ns && calls < MAX_REPEATS / 4) {
    calls *= 2;
    elapsed = time_calls(function, context, calls);
  }
  calls = calls * window_ns / elapsed + 1;
  if (calls > MAX_REPEATS / 2) calls = MAX_REPEATS / 2;
  return (double)time_calls(function, context, calls) / (double)calls;
}
