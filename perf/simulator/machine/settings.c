#include "perf/simulator/machine/settings.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "perf/simulator/machine/core_set.h"

sim_run_settings sim_settings;

void sim_fail(int status, const char *format, ...) {
  fflush(NULL);
  va_list arguments;
  va_start(arguments, format);
  fputs("simulate: ", stderr);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
  _exit(status);
}

static const char *text_of(const char *variable) {
  const char *const text = getenv(variable);
  if (text == NULL) sim_fail(SIM_EXIT_UNSUPPORTED, "%s is not set: run this program through perf/simulate", variable);
  return text;
}

static uint64_t number_of(const char *variable) { return strtoull(text_of(variable), NULL, 10); }

static void shape_machine(sim_run_settings *settings, const char *machine) {
  settings->cluster_size = settings->cores;
  settings->near_transfer = settings->far_transfer = 60 * SIM_NS;
  if (strcmp(machine, "chiplets") == 0) {
    settings->cluster_size = 8;
    settings->near_transfer = 25 * SIM_NS;
    settings->far_transfer = 110 * SIM_NS;
  } else if (strcmp(machine, "sockets") == 0) {
    settings->cluster_size = (settings->cores + 1) / 2;
    settings->clusters_are_sockets = true;
    settings->far_transfer = 140 * SIM_NS;
  }
}

void sim_settings_read(void) {
  const uint64_t cores = number_of("SIM_CORES");
  if (cores < 1 || cores > SIM_MAX_CORES) sim_fail(SIM_EXIT_UNSUPPORTED, "SIM_CORES is not from 1 to 256");
  sim_settings = (sim_run_settings){.cores = (uint32_t)cores,
                                    .seed = number_of("SIM_SEED"),
                                    .limit = (sim_time)(strtod(text_of("SIM_LIMIT"), NULL) * SIM_SECOND),
                                    .explores = number_of("SIM_EXPLORE") != 0,
                                    .takes_cores = number_of("SIM_TAKE_CORES") != 0,
                                    .reports = number_of("SIM_REPORT") != 0};
  shape_machine(&sim_settings, text_of("SIM_MACHINE"));
}
