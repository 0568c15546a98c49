/* Which cores there are, and which of them a thread may use. */
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include "perf/simulator/machine/cores.h"
#include "perf/simulator/machine/settings.h"
#include "perf/simulator/machine/sleep.h"

DECLARE_REAL(sysconf);

long SIMULATED(sysconf)(int name) {
  return name == _SC_NPROCESSORS_ONLN || name == _SC_NPROCESSORS_CONF ? sim_settings.cores : REAL(sysconf)(name);
}

int SIMULATED(sched_getcpu)(void) { return (int)sim_self->core; }

int SIMULATED(sched_yield)(void) {
  sim_enter_kernel(COST_YIELD, SIM_CALLER);
  sim_core_yield();
  return 0;
}

static int get_affinity(const sim_thread *thread, size_t size, cpu_set_t *cpus) {
  CPU_ZERO_S(size, cpus);
  for (uint32_t core = 0; core < sim_settings.cores; core++) {
    if (sim_core_set_has(&thread->allowed, core)) CPU_SET_S(core, size, cpus);
  }
  return 0;
}

/* Returns an error number. */
static int set_affinity(sim_thread *thread, size_t size, const cpu_set_t *cpus) {
  sim_core_set allowed = {0};
  bool is_empty = true;
  for (uint32_t core = 0; core < sim_settings.cores; core++) {
    if (!CPU_ISSET_S(core, size, cpus)) continue;
    sim_core_set_add(&allowed, core);
    is_empty = false;
  }
  if (is_empty) return EINVAL;
  sim_catch_up();
  sim_cores_allow(thread, &allowed);
  return 0;
}

/* The reverse of the simulated gettid(), with 0 for the caller. */
static sim_thread *thread_of(pid_t id) {
  return id == 0 ? sim_self : &sim_threads[(uint32_t)(id - getpid()) % SIM_MAX_THREADS];
}

static int result_of(int error) {
  if (error != 0) errno = error;
  return error != 0 ? -1 : 0;
}

int SIMULATED(sched_getaffinity)(pid_t id, size_t size, cpu_set_t *cpus) {
  return get_affinity(thread_of(id), size, cpus);
}

int SIMULATED(sched_setaffinity)(pid_t id, size_t size, const cpu_set_t *cpus) {
  return result_of(set_affinity(thread_of(id), size, cpus));
}

int SIMULATED(pthread_getaffinity_np)(pthread_t handle, size_t size, cpu_set_t *cpus) {
  return get_affinity(sim_thread_find(handle), size, cpus);
}

int SIMULATED(pthread_setaffinity_np)(pthread_t handle, size_t size, const cpu_set_t *cpus) {
  return set_affinity(sim_thread_find(handle), size, cpus);
}
