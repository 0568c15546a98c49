/* Where the cores' time goes, by source line. */
#ifndef FILCH_SIMULATOR_REPORT_H
#define FILCH_SIMULATOR_REPORT_H

#include "perf/simulator/machine/settings.h"
#include "perf/simulator/machine/thread.h"
#include "perf/simulator/machine/wrap.h"

typedef enum sim_activity {
  SIM_WORKING,
  SIM_MISSING,
  SIM_PAUSING,
  SIM_READING_CLOCK,
  SIM_IN_KERNEL,
  SIM_ASLEEP,
  SIM_ACTIVITIES
} sim_activity;

/* All that sim_work() has charged. */
extern sim_time sim_total_work;
extern sim_time sim_work_end; /* The latest end of any sim_work(), which may lie ahead. */

void sim_report_add(sim_activity activity, sim_time duration, sim_site site);

static inline void sim_note(sim_activity activity, sim_time duration, sim_site site) {
  if (sim_settings.reports) sim_report_add(activity, duration, site);
}

/* Moves the caller's clock on, and notes why. */
static inline void sim_spend(sim_activity activity, sim_time duration, sim_site site) {
  sim_self->now += duration;
  sim_note(activity, duration, site);
}

/* The report also counts sleeps that are under way when it starts or ends. */
void sim_report_sleep_begins(sim_site site);
void sim_report_sleep_ends(void);

void sim_report_restart(void);
void sim_report_print(void);

#endif
