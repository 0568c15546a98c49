/* All chance in a run follows from its seed. */
#ifndef FILCH_SIMULATOR_RANDOM_H
#define FILCH_SIMULATOR_RANDOM_H

#include "perf/simulator/machine/costs.h"

/* The same for the same value throughout a run. */
uint64_t sim_random_hash(uint64_t value);

uint64_t sim_random_below(uint64_t bound);

/* From three quarters of the delay to five quarters. */
sim_time sim_random_around(sim_time delay);

#endif
