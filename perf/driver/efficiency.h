/* Efficiency against task size: the serial time, over the time of all the workers. */
#ifndef FILCH_PERF_DRIVER_EFFICIENCY_H
#define FILCH_PERF_DRIVER_EFFICIENCY_H

#include "perf/driver/options.h"

/* False if a contender failed. */
bool measure_efficiency(const options *chosen);

#endif
