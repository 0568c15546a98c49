#ifndef FILCH_PLATFORM_TIMESPEC_H
#define FILCH_PLATFORM_TIMESPEC_H

#include <stdint.h>
#include <time.h>

/* For a timeout or a deadline on CLOCK_MONOTONIC. It stops at 68 years, so that the seconds fit in 32 bits. */
static inline struct timespec filch_timespec_of(int64_t time_ns) {
  const int64_t seconds = time_ns / 1000000000;
  return (struct timespec){.tv_sec = seconds < INT32_MAX ? (time_t)seconds : INT32_MAX,
                           .tv_nsec = (long)(time_ns % 1000000000)};
}

#endif
