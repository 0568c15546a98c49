#include "runtime/platform/heavy_fence.h"

#include "perf/simulator/machine/cores.h"
#include "perf/simulator/machine/report.h"
#include "perf/simulator/machine/sleep.h"

bool filch_heavy_fence_enable(void) { return true; }

bool filch_heavy_fence_enables_quickly(void) { return true; }

/* A run is sequentially consistent, so only the cost remains. */
bool filch_heavy_fence(void) {
  sim_enter_kernel(0, SIM_CALLER);
  const uint32_t interrupted = sim_cores_interrupt(COST_INTERRUPT_TAKEN);
  sim_spend(SIM_IN_KERNEL, COST_HEAVY_FENCE + interrupted * COST_INTERRUPT_SENT, SIM_CALLER);
  return true;
}
