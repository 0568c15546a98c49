/* The CPU mask that the process had before any constructor could change it. */
#ifndef FILCH_PLATFORM_INITIAL_CPUS_H
#define FILCH_PLATFORM_INITIAL_CPUS_H

#include "runtime/platform/affinity.h"

/* It is read as early as the system allows. In a library that dlopen loads, that may be too late. Empty if the kernel
 * refused to report it. */
const filch_affinity *filch_initial_cpus(void);

#endif
