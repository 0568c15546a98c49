#include "runtime/platform/host.h"

#include <unistd.h>

#include "runtime/platform/openmp.h"

FILCH_THREAD_LOCAL filch_host *filch_host_of_thread;

void filch_host_read_cpus(filch_affinity *cpus) {
  filch_affinity main_cpus;
  filch_affinity_read(&main_cpus, getpid());
  if (filch_host_of_thread != NULL) {
    filch_process_mask_read(filch_host_of_thread->process_mask, FILCH_ASSUME_PROCESS_MOVED, cpus);
  } else {
    if (filch_openmp_find_given_cpus(&main_cpus, cpus)) return;
    filch_affinity_read(cpus, 0);
  }
  filch_affinity_unite(cpus, &main_cpus);
}
