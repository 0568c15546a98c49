#include "runtime/platform/clock.h"

#include "perf/simulator/machine/clocks.h"

int64_t filch_clock_ns(void) { return sim_clock_read(COST_CLOCK, SIM_CALLER); }

/* At 2.45 GHz. */
uint64_t filch_clock_ticks(void) { return (uint64_t)sim_clock_read(COST_TICKS, SIM_CALLER) * 245 / 100; }

filch_thread_usage filch_clock_usage(void) {
  return (filch_thread_usage){.cpu_ns = sim_core_time_of(sim_self) / SIM_NS, .blocks = sim_self->sleeps};
}
