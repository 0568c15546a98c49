/* What the program's clocks show. All of them start at one second, since the library takes 0 to mean no time. */
#ifndef FILCH_SIMULATOR_CLOCKS_H
#define FILCH_SIMULATOR_CLOCKS_H

#include <time.h>

#include "perf/simulator/machine/cache.h"
#include "perf/simulator/machine/report.h"

#define SIM_NS_PER_SECOND INT64_C(1000000000)

/* A wait on the clock alone must still let the other threads run. */
static inline int64_t sim_clock_read(sim_time cost, sim_site site) {
  sim_spend(SIM_READING_CLOCK, cost, site);
  sim_catch_up_to_within(SIM_PLAIN_LEAD);
  return sim_self->now / SIM_NS + SIM_NS_PER_SECOND;
}

static inline sim_time sim_time_of_reading(int64_t ns) {
  return ns > SIM_NS_PER_SECOND ? sim_time_of_ns(ns - SIM_NS_PER_SECOND) : 0;
}

static inline int64_t sim_ns_of_timespec(const struct timespec *time) {
  return time->tv_sec < INT32_MAX ? time->tv_sec * SIM_NS_PER_SECOND + time->tv_nsec : INT64_MAX;
}

/* For both, null means never. */
static inline sim_time sim_deadline_at(const struct timespec *reading) {
  return reading != NULL ? sim_time_of_reading(sim_ns_of_timespec(reading)) : SIM_NEVER;
}

static inline sim_time sim_deadline_after(const struct timespec *duration) {
  return duration != NULL ? sim_self->now + sim_time_of_ns(sim_ns_of_timespec(duration)) : SIM_NEVER;
}

#endif
