/* Schedule exploration: the seed holds threads up at random, just before they touch what others can see. */
#ifndef FILCH_SIMULATOR_STALLS_H
#define FILCH_SIMULATOR_STALLS_H

#include "perf/simulator/machine/settings.h"
#include "perf/simulator/machine/wrap.h"

void sim_stall_at_random(bool is_write, sim_site site);

static inline void sim_maybe_stall(bool is_write, sim_site site) {
  if (sim_settings.explores) sim_stall_at_random(is_write, site);
}

#endif
