#include "runtime/platform/clock.h"

#include <sys/resource.h>
#include <time.h>

static int64_t read_clock(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

int64_t filch_clock_ns(void) { return read_clock(CLOCK_MONOTONIC); }

/* The CPU time comes from a clock, since the times in rusage may be a kernel tick old. */
filch_thread_usage filch_clock_usage(void) {
  struct rusage usage = {0};
  getrusage(RUSAGE_THREAD, &usage);
  return (filch_thread_usage){.cpu_ns = read_clock(CLOCK_THREAD_CPUTIME_ID), .blocks = usage.ru_nvcsw};
}

uint64_t filch_clock_ticks(void) {
#ifdef __x86_64__
  return __builtin_ia32_rdtsc();
#else
  return 2 * (uint64_t)filch_clock_ns();
#endif
}
