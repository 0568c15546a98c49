#include "perf/simulator/workloads/locality.h"

#include <stdint.h>

#include "perf/simulator/sim.h"

enum { STRIDE = 64, MOST_SAMPLES = 1 << 16 };

/* One more than the core, or 0 before the index has run. */
static uint16_t last_cores[LOCALITY_LOOPS][MOST_SAMPLES];
static uint64_t repeated, stayed;

void locality_note(size_t loop, size_t begin, size_t end) {
  const uint16_t core = (uint16_t)(sim_current_core() + 1);
  for (size_t sample = (begin + STRIDE - 1) / STRIDE; sample * STRIDE < end && sample < MOST_SAMPLES; sample++) {
    repeated += last_cores[loop][sample] != 0;
    stayed += last_cores[loop][sample] == core;
    last_cores[loop][sample] = core;
  }
}

void locality_restart(void) { repeated = stayed = 0; }

double locality_share(void) { return repeated > 0 ? (double)stayed / (double)repeated : -1; }
