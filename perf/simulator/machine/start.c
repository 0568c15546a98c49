/* Sets the machine up before the program's constructors, and runs its main function there. */
#include <stdlib.h>

#include "perf/simulator/machine/address_space.h"
#include "perf/simulator/machine/cores.h"
#include "perf/simulator/machine/random.h"
#include "perf/simulator/machine/report.h"
#include "perf/simulator/machine/thread_locals.h"
#include "perf/simulator/machine/watchdog.h"

enum { MAIN_STACK_SIZE = 64 << 20 };

/* Each core is taken about this often, for 1 to 5 ms: 3% of its time. */
#define MEAN_TIME_BETWEEN_LOSSES (100 * SIM_MS)

int REAL(main)(int count, char **arguments, char **environment);

static struct {
  int count;
  char **arguments, **environment;
} command;

static void *take_cores_away(void *unused) {
  for (;;) {
    const uint64_t longest_gap = 2 * (uint64_t)MEAN_TIME_BETWEEN_LOSSES / sim_settings.cores;
    sim_timeline_wait_until(sim_self->now + (sim_time)sim_random_below(longest_gap));
    const uint32_t core = (uint32_t)sim_random_below(sim_settings.cores);
    sim_core_take_away(core, SIM_MS + (sim_time)sim_random_below(4 * SIM_MS));
  }
  return unused;
}

static void print_report(void) {
  if (sim_settings.reports) sim_report_print();
}

__attribute__((constructor(101))) static void start_machine(void) {
  sim_settings_read();
  sim_space_reserve();
  sim_locals_take_template();
  sim_thread_adopt_first();
  sim_watchdog_start();
  if (sim_settings.takes_cores) sim_thread_start_daemon(take_cores_away);
  atexit(print_report);
}

static void run_main(void) {
  const int status = REAL(main)(command.count, command.arguments, command.environment);
  exit(status); /* NOLINT(concurrency-mt-unsafe): a return from main does the same. */
}

/* Where the real stack starts depends on the size of the environment. */
int SIMULATED(main)(int count, char **arguments, char **environment) {
  command.count = count;
  command.arguments = arguments;
  command.environment = environment;
  sim_thread_change_stack(MAIN_STACK_SIZE, run_main);
}
