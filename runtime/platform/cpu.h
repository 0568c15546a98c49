/* The processor under the calling thread. */
#ifndef FILCH_PLATFORM_CPU_H
#define FILCH_PLATFORM_CPU_H

#include <stdint.h>

/* One turn of a spin loop. */
void filch_cpu_relax(void);

/* Lets another thread have this CPU. */
void filch_cpu_yield(void);

/* The OS's number for the CPU, or -1. */
int32_t filch_cpu_current(void);

/* Rounding, flush-to-zero and trap masks, without the exception flags: equal modes compare equal. */
typedef uint64_t filch_float_mode;

filch_float_mode filch_float_mode_get(void);
void filch_float_mode_set(filch_float_mode mode);

#endif
