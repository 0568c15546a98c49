/* The private part of a placement. */
#ifndef FILCH_PLATFORM_MACHINE_H
#define FILCH_PLATFORM_MACHINE_H

#include "runtime/platform/affinity.h"
#include "runtime/platform/placement.h"

typedef struct filch_machine {
  /* From filch_seating_plan(). */
  hwloc_topology_t topology; /* May be null, unless the placement pins. */
  uint32_t quota;
  hwloc_bitmap_t usable;     /* The listed CPUs, or else all that are allowed. */
  hwloc_bitmap_t *seat_cpus; /* For each seat; null unless the placement pins. */
  uint32_t *seat_of_cpu;     /* For each CPU below cpu_limit. */
  uint32_t cpu_limit;

  /* From filch_placement_create(). Both are empty if the kernel refused to report the mask. Binding to an empty mask
   * does nothing. */
  filch_affinity process_cpus;
  filch_affinity floating_cpus; /* For a thread that is not pinned. */
} filch_machine;

#endif
