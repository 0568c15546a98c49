#include "runtime/platform/host.h"

#include <errno.h>
#include <unistd.h>

FILCH_THREAD_LOCAL filch_host *filch_host_of_thread;

void filch_host_read_cpus(filch_affinity *cpus) {
  if (filch_host_of_thread != NULL) {
    *cpus = *filch_host_of_thread->cpus;
  } else {
    CPU_ZERO_S(sizeof cpus->sets, cpus->sets);
    filch_affinity_add_thread(cpus, 0);
  }
  filch_affinity_add_thread(cpus, getpid());
}

void filch_host_apply(const filch_host *host) {
  const int saved_errno = errno;
  sched_setaffinity(0, sizeof host->cpus->sets, host->cpus->sets);
  pthread_sigmask(SIG_SETMASK, &host->blocked_signals, NULL);
  errno = saved_errno;
}
