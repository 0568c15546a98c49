/* Clocks and sleeps. */
#include <sys/time.h>
#include <unistd.h>

#include "perf/simulator/machine/clocks.h"
#include "perf/simulator/machine/sleep.h"

static struct timespec timespec_of(int64_t ns) {
  return (struct timespec){.tv_sec = ns / SIM_NS_PER_SECOND, .tv_nsec = ns % SIM_NS_PER_SECOND};
}

int SIMULATED(clock_gettime)(clockid_t clock, struct timespec *time) {
  int64_t ns = sim_clock_read(COST_CLOCK, SIM_CALLER);
  if (clock == CLOCK_THREAD_CPUTIME_ID) ns = sim_core_time_of(sim_self) / SIM_NS;
  if (clock == CLOCK_PROCESS_CPUTIME_ID) {
    sim_catch_up();
    ns = sim_cores_busy_time() / SIM_NS;
  }
  *time = timespec_of(ns);
  return 0;
}

int SIMULATED(timespec_get)(struct timespec *time, int base) {
  *time = timespec_of(sim_clock_read(COST_CLOCK, SIM_CALLER));
  return base;
}

int SIMULATED(gettimeofday)(struct timeval *time, void *zone) {
  (void)zone;
  const struct timespec now = timespec_of(sim_clock_read(COST_CLOCK, SIM_CALLER));
  TIMESPEC_TO_TIMEVAL(time, &now);
  return 0;
}

time_t SIMULATED(time)(time_t *copy) {
  const time_t now = sim_clock_read(COST_CLOCK, SIM_CALLER) / SIM_NS_PER_SECOND;
  if (copy != NULL) *copy = now;
  return now;
}

clock_t SIMULATED(clock)(void) {
  sim_spend(SIM_READING_CLOCK, COST_CLOCK, SIM_CALLER);
  sim_catch_up();
  return sim_cores_busy_time() / (SIM_SECOND / CLOCKS_PER_SEC);
}

static int sleep_for(const struct timespec *time, bool is_absolute, sim_site site) {
  sim_enter_kernel(COST_SYSTEM_CALL, site);
  sim_sleep_with_deadline(&sim_self->now, is_absolute ? sim_deadline_at(time) : sim_deadline_after(time), site);
  return 0;
}

int SIMULATED(clock_nanosleep)(clockid_t clock, int flags, const struct timespec *time, struct timespec *left) {
  (void)clock, (void)left;
  return sleep_for(time, flags & TIMER_ABSTIME, SIM_CALLER);
}

int SIMULATED(nanosleep)(const struct timespec *duration, struct timespec *left) {
  (void)left;
  return sleep_for(duration, false, SIM_CALLER);
}

int SIMULATED(usleep)(useconds_t microseconds) {
  const struct timespec duration = timespec_of(INT64_C(1000) * microseconds);
  return sleep_for(&duration, false, SIM_CALLER);
}

unsigned SIMULATED(sleep)(unsigned seconds) {
  return (unsigned)sleep_for(&(struct timespec){.tv_sec = seconds}, false, SIM_CALLER);
}

int SIMULATED(pause)(void) { return sleep_for(NULL, false, SIM_CALLER); }
