/* Comes before each instrumented source. It reroutes the costs that -fsanitize=thread does not report. */
#ifndef FILCH_SIMULATOR_INSTRUMENT_H
#define FILCH_SIMULATOR_INSTRUMENT_H

#include "runtime/platform/cpu.h"

void *memcpy(void *restrict to, const void *restrict from, __SIZE_TYPE__ size) __asm__("sim_copy");
void *memmove(void *to, const void *from, __SIZE_TYPE__ size) __asm__("sim_copy");

void sim_prefetch(const volatile void *address, int is_for_write);
#define SIM_PREFETCH(address, is_for_write, ...) sim_prefetch(address, is_for_write)
#define __builtin_prefetch(...) SIM_PREFETCH(__VA_ARGS__, 0, 0)
#define filch_cpu_prefetch_for_write(address) sim_prefetch(address, 1)

filch_float_mode sim_float_mode_get(void);
#define filch_float_mode_get sim_float_mode_get

#endif
