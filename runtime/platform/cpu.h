/* The processor that the calling thread runs on. */
#ifndef FILCH_PLATFORM_CPU_H
#define FILCH_PLATFORM_CPU_H

#include <stdint.h>

/* A brief pause, for each iteration of a spin loop. */
void filch_cpu_relax(void);

/* Without -mprfchw, __builtin_prefetch fetches only for reading on x86-64. Older processors safely ignore prefetchw. */
static inline void filch_cpu_prefetch_for_write(const void *address) {
#ifdef __x86_64__
  __asm__("prefetchw %0" : : "m"(*(const char *)address));
#else
  __builtin_prefetch(address, 1);
#endif
}

/* Lets another thread have this CPU. */
void filch_cpu_yield(void);

/* The OS's number for the CPU, or -1. */
int32_t filch_cpu_current(void);

/* Rounding, flush-to-zero and trap masks, without the exception flags, so that modes can be compared with ==. */
typedef uint64_t filch_float_mode;

filch_float_mode filch_float_mode_get(void);
void filch_float_mode_set(filch_float_mode mode);

#endif
