#include "perf/simulator/machine/watchdog.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>

#include "perf/simulator/machine/backtraces.h"
#include "perf/simulator/machine/cores.h"
#include "perf/simulator/machine/report.h"

#define PERIOD SIM_MS

/* Spinning is what the host is slowest to simulate, so the cores together may spin for only a part of the limit. */
enum { SPIN_LIMIT_DIVISOR = 5, FROZEN_HOST_SECONDS = 10 };

static double seconds(sim_time time) { return (double)time / SIM_SECOND; }

__attribute__((noreturn)) static void end_run(int status, const char *cause) {
  fflush(stdout);
  sim_print_backtraces();
  sim_fail(status, "%s, at %.3f s with --cores %" PRIu32 " --seed %" PRIu64, cause, seconds(sim_self->now),
           sim_settings.cores, sim_settings.seed);
}

static void check_for_deadlock(void) {
  bool has_live_thread = false;
  for (const sim_thread *thread = sim_threads; thread < sim_threads + sim_thread_id_limit; thread++) {
    if (thread->state != SIM_THREAD_LIVE) continue;
    if (thread->has_core || sim_timeline_due(thread) != SIM_NEVER) return;
    has_live_thread = true;
  }
  if (has_live_thread) end_run(SIM_EXIT_DEADLOCK, "deadlock: every thread sleeps, and none has a timer");
  /* The main thread left by pthread_exit(), and the last of the others has ended. */
  sim_self->state = SIM_THREAD_LIVE;
  sim_self->allowed = sim_threads[0].allowed;
  sim_core_acquire();
  sim_watchdog_start();
  exit(0); /* NOLINT(concurrency-mt-unsafe): no other thread is left. */
}

static void check_limits(void) {
  static sim_time last_check;
  static sim_time busy_time_at_last_work;
  if (sim_work_end > last_check) busy_time_at_last_work = sim_cores_busy_time();
  last_check = sim_self->now;
  const sim_time spin_limit = sim_settings.limit / SPIN_LIMIT_DIVISOR;
  char cause[128];
  if (sim_self->now > sim_settings.limit) {
    snprintf(cause, sizeof cause, "the --limit of %g s of virtual time has passed", seconds(sim_settings.limit));
    end_run(SIM_EXIT_LIMIT, cause);
  }
  if (sim_cores_busy_time() - busy_time_at_last_work > spin_limit) {
    snprintf(cause, sizeof cause,
             "the cores have run for %g s of virtual time, a fifth of the --limit, with no sim_work()",
             seconds(spin_limit));
    end_run(SIM_EXIT_LIMIT, cause);
  }
}

static void *watch(void *unused) {
  for (;;) {
    sim_timeline_wait_until(sim_self->now + PERIOD);
    check_for_deadlock();
    check_limits();
  }
  return unused;
}

/* A loop that touches no memory never enters the simulator, so only a real timer can end it. */
static void check_that_time_passes(int signal_number) {
  static sim_time last_seen = -1;
  (void)signal_number;
  if (sim_self->now == last_seen) {
    sim_fail(SIM_EXIT_LIMIT,
             "virtual time has stood still for a limit of %d real seconds, in a loop that touches no memory",
             FROZEN_HOST_SECONDS);
  }
  last_seen = sim_self->now;
}

void sim_watchdog_start(void) {
  sim_thread_start_daemon(watch);
  const struct timeval period = {.tv_sec = FROZEN_HOST_SECONDS};
  sigaction(SIGVTALRM, &(struct sigaction){.sa_handler = check_that_time_passes, .sa_flags = SA_RESTART}, NULL);
  setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_interval = period, .it_value = {.tv_sec = 1}}, NULL);
}
