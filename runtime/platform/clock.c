#include "runtime/platform/clock.h"

#include <time.h>

int64_t filch_clock_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

uint64_t filch_clock_ticks(void) {
#ifdef __x86_64__
  return __builtin_ia32_rdtsc();
#else
  return 2 * (uint64_t)filch_clock_ns();
#endif
}
