/* The private part of a placement. */
#ifndef FILCH_PLATFORM_MACHINE_H
#define FILCH_PLATFORM_MACHINE_H

#include "runtime/platform/placement.h"
#include "runtime/platform/process_mask.h"
#include "runtime/platform/scheduling.h"

typedef struct filch_machine {
  /* From filch_seating_plan(). */
  hwloc_topology_t topology; /* May be null, unless the placement pins. */
  uint32_t quota;
  hwloc_bitmap_t usable;     /* The listed CPUs, or else all that are allowed. */
  hwloc_bitmap_t *seat_cpus; /* For each seat; null unless the placement pins. */
  uint32_t *seat_of_cpu;     /* For each CPU below cpu_limit. */
  uint32_t cpu_limit;

  /* From filch_placement_create(). */
  bool has_list;
  filch_process_mask process_mask;
  filch_scheduling scheduling; /* Of the thread that made the placement. */

  struct filch_starter *starter; /* From filch_placement_add_starter(), or null. */
} filch_machine;

#endif
