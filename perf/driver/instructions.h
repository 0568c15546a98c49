/* Instruction counts from callgrind, which repeat exactly however busy the machine is. */
#ifndef FILCH_PERF_DRIVER_INSTRUCTIONS_H
#define FILCH_PERF_DRIVER_INSTRUCTIONS_H

#include "perf/driver/options.h"

/* Prints the counts. False if a contender failed. */
bool count_instructions(const options *chosen);

#endif
