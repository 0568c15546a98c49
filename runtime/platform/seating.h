/* Placement as a pure function of the machine's description. Nothing here asks the OS. */
#ifndef FILCH_PLATFORM_SEATING_H
#define FILCH_PLATFORM_SEATING_H

#include <hwloc.h>

#include "runtime/platform/placement.h"

typedef struct filch_resources {
  hwloc_topology_t topology; /* If it is null or lacks a usable CPU, each CPU counts as a core and nothing is pinned. */
  hwloc_const_bitmap_t allowed; /* Not empty. */
  uint32_t quota;               /* In CPUs: at least 1, or FILCH_NO_QUOTA. */
} filch_resources;

/* False if no thread would gain from a topology, which takes milliseconds to load. It ignores that of `resources`. */
bool filch_seating_needs_topology(const filch_resources *resources, const filch_placement_request *request);

/* The placement borrows the topology. On failure it is zeroed. */
filch_status filch_seating_plan(const filch_resources *resources, const filch_placement_request *request,
                                filch_placement *placement);

/* Frees all but the topology, and zeroes the placement. */
void filch_seating_free(filch_placement *placement);

#endif
