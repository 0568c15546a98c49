#include "runtime/platform/openmp.h"

/* No OpenMP binds a simulated thread, whatever the host's variables say. */
bool filch_openmp_find_given_cpus(const filch_affinity *main_cpus, filch_affinity *given) {
  (void)main_cpus, (void)given;
  return false;
}
