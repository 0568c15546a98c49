#include "perf/simulator/sim.h"

#include "perf/simulator/machine/cache.h"
#include "perf/simulator/machine/report.h"
#include "perf/simulator/machine/sleep.h"

void sim_work(int64_t ns) {
  const sim_time duration = sim_time_of_ns(ns);
  sim_total_work += duration;
  sim_spend(SIM_WORKING, duration, SIM_CALLER);
  if (sim_self->now > sim_work_end) sim_work_end = sim_self->now;
  sim_catch_up_to_within(SIM_PLAIN_LEAD);
}

void sim_sleep(int64_t ns) {
  sim_catch_up();
  sim_sleep_until(&sim_self->now, sim_self->now + sim_time_of_ns(ns), SIM_CALLER);
}

int64_t sim_now(void) {
  sim_catch_up();
  return sim_self->now / SIM_NS;
}

uint64_t sim_seed(void) { return sim_settings.seed; }

int sim_cores(void) { return (int)sim_settings.cores; }

int sim_current_core(void) { return (int)sim_self->core; }

int64_t sim_cpu_time(void) {
  sim_catch_up();
  return sim_cores_busy_time() / SIM_NS;
}

int64_t sim_work_time(void) {
  sim_catch_up();
  return sim_total_work / SIM_NS;
}

void sim_restart_report(void) {
  sim_catch_up();
  sim_report_restart();
}

void sim_move_to_spare_core(void) {
  sim_core_set spare = {0};
  sim_core_set_add(&spare, sim_settings.cores);
  sim_catch_up();
  sim_cores_allow(sim_self, &spare);
}
