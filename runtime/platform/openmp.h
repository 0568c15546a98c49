/* An OpenMP runtime that is told to bind its threads binds the main thread too, and libgomp does so before main. The
 * main thread's mask then no longer shows the CPUs that the process was given. */
#ifndef FILCH_PLATFORM_OPENMP_H
#define FILCH_PLATFORM_OPENMP_H

#include "runtime/platform/affinity.h"

/* If `main_cpus` is OpenMP's doing, sets `given` to the CPUs that the process had before, and returns true. */
bool filch_openmp_find_given_cpus(const filch_affinity *main_cpus, filch_affinity *given);

#endif
