/* The shipped cpu.c serves as it is, but for the time that two of its instructions take. */
#include "perf/simulator/machine/cache.h"
#include "perf/simulator/machine/report.h"
#include "runtime/platform/cpu.h"

filch_float_mode sim_float_mode_get(void); /* See instrument.h. */

void SIMULATED(filch_cpu_relax)(void) {
  sim_spend(SIM_PAUSING, COST_PAUSE, SIM_CALLER);
  sim_catch_up_to_within(SIM_PLAIN_LEAD);
}

filch_float_mode sim_float_mode_get(void) {
  sim_self->now += COST_FLOAT_MODE;
  return filch_float_mode_get();
}
