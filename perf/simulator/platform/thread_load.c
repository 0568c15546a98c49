#include "runtime/platform/thread_load.h"

#include <unistd.h>

#include "perf/simulator/machine/cores.h"
#include "perf/simulator/machine/sleep.h"

int64_t filch_read_cpu_ns(pthread_t thread) {
  sim_enter_kernel(COST_SYSTEM_CALL, SIM_CALLER);
  return sim_core_time_of(sim_thread_find(thread)) / SIM_NS;
}

bool filch_read_is_runnable(int32_t thread_id) {
  sim_enter_kernel(COST_SYSTEM_CALL, SIM_CALLER);
  const sim_thread *const thread = &sim_threads[thread_id - getpid()];
  return thread->has_core || thread->awaited_core != NULL;
}
