#include "runtime/platform/futex.h"

#include "perf/simulator/machine/clocks.h"
#include "perf/simulator/machine/sleep.h"

bool filch_futex_wait(_Atomic uint32_t *word, uint32_t expected, int64_t deadline_ns) {
  const sim_time deadline = sim_time_of_reading(deadline_ns);
  sim_enter_kernel(COST_SYSTEM_CALL, SIM_CALLER);
  sim_cache_atomic_access(word, SIM_LOAD, SIM_CALLER);
  sim_catch_up();
  if (atomic_load_explicit(word, memory_order_relaxed) == expected) sim_sleep_with_deadline(word, deadline, SIM_CALLER);
  return sim_self->now < deadline;
}

void filch_futex_wake(_Atomic uint32_t *word, int32_t count) {
  if (count > 0) sim_wake(word, count, SIM_CALLER);
}
