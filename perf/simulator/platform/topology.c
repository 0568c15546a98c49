#include "runtime/platform/topology.h"

#include <inttypes.h>
#include <stdio.h>

#include "perf/simulator/machine/settings.h"

/* The last cluster may have cores beyond the machine's. No thread's mask holds those. */
static hwloc_topology_t describe_machine(void) {
  const uint32_t size = sim_settings.cluster_size;
  const uint32_t clusters = (sim_settings.cores + size - 1) / size;
  char shape[64];
  snprintf(shape, sizeof shape,
           sim_settings.clusters_are_sockets ? "pack:%" PRIu32 " [numa] l3:1 core:%" PRIu32 " pu:1"
                                             : "pack:1 l3:%" PRIu32 " core:%" PRIu32 " pu:1",
           clusters, size);
  hwloc_topology_t topology = NULL;
  if (hwloc_topology_init(&topology) != 0 || hwloc_topology_set_synthetic(topology, shape) != 0 ||
      hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_IS_THISSYSTEM) != 0 ||
      hwloc_topology_load(topology) != 0) {
    sim_fail(SIM_EXIT_UNSUPPORTED, "hwloc cannot build the machine '%s'", shape);
  }
  return topology;
}

/* One topology serves the whole run. */
hwloc_topology_t filch_topology_load(bool needs_core_speeds) {
  static hwloc_topology_t topology;
  (void)needs_core_speeds;
  if (topology == NULL) topology = describe_machine();
  return topology;
}

void filch_topology_free(hwloc_topology_t topology) { (void)topology; }
