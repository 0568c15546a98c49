/* Loading and freeing hwloc's description of the machine. Any thread may do either at any time. */
#ifndef FILCH_PLATFORM_TOPOLOGY_H
#define FILCH_PLATFORM_TOPOLOGY_H

#include <hwloc.h>
#include <stdbool.h>

/* Call it before loading. It tells hwloc to skip everything that placement does not use. False if hwloc refuses. */
bool filch_topology_configure(hwloc_topology_t topology, bool needs_core_speeds);

/* Null if hwloc cannot read the machine. It includes CPUs that the process may not use. */
hwloc_topology_t filch_topology_load(bool needs_core_speeds);

/* Accepts null. */
void filch_topology_free(hwloc_topology_t topology);

#endif
