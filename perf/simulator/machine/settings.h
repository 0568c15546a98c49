/* What the run was asked for. perf/simulate passes its options in SIM_ variables, so the arguments stay the program's.
 */
#ifndef FILCH_SIMULATOR_SETTINGS_H
#define FILCH_SIMULATOR_SETTINGS_H

#include <stdbool.h>

#include "perf/simulator/machine/costs.h"

typedef struct sim_run_settings {
  uint32_t cores;
  uint32_t cluster_size; /* Cores that share a last-level cache. */
  bool clusters_are_sockets;
  sim_time near_transfer, far_transfer; /* Moving a cache line within a cluster, and between clusters. */
  uint64_t seed;
  sim_time limit;
  bool explores, takes_cores, reports;
} sim_run_settings;

extern sim_run_settings sim_settings;

void sim_settings_read(void);

/* The exit status of a run that the simulator ends. */
enum { SIM_EXIT_UNSUPPORTED = 2, SIM_EXIT_DEADLOCK = 3, SIM_EXIT_LIMIT = 4 };

/* Prints the message, and ends the process without running the program's exit handlers. */
__attribute__((noreturn, format(printf, 2, 3))) void sim_fail(int status, const char *format, ...);

#endif
