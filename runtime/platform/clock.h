#ifndef FILCH_PLATFORM_CLOCK_H
#define FILCH_PLATFORM_CLOCK_H

#include <stdint.h>

#define FILCH_NEVER_NS INT64_MAX

/* CLOCK_MONOTONIC. */
int64_t filch_clock_ns(void);

/* A cheaper counter, for timing short intervals on one thread. One to four ticks a nanosecond. It may jump. */
uint64_t filch_clock_ticks(void);

typedef struct filch_thread_usage {
  int64_t cpu_ns;
  int64_t blocks; /* Voluntary context switches. */
} filch_thread_usage;

/* The calling thread's usage so far. It takes two system calls. */
filch_thread_usage filch_clock_usage(void);

#endif
