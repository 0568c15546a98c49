/* The seating plan on descriptions of real machines from the hwloc project, where a copy lies beside the source. */
#include <criterion/criterion.h>
#include <unistd.h>

#include "tests/platform/plans.h"

#define MACHINE(name) TOPOLOGY_DIRECTORY "/" name ".xml"

static hwloc_topology_t load_or_skip(const char *path, int cores, int cpus) {
  if (access(path, R_OK) != 0) cr_skip_test("no %s", path);
  return load_xml(path, cores, cpus);
}

Test(real_machines, have_a_seat_for_each_core) {
  static const struct {
    const char *path;
    int cores, cpus;
    uint32_t first_cache_seats, first_node_seats;
  } machines[] = {
      {MACHINE("128arm-2pa2n8cluster4co"), 128, 128, 32, 32},
      {MACHINE("16amd64-8n2c-cpusets"), 10, 10, 1, 10},
      {MACHINE("16em64t-4s2c2t-offlines"), 6, 7, 2, 6},
      {MACHINE("192em64t-24n8c2t"), 192, 384, 8, 8},
      {MACHINE("20em64t-hybrid-1p6c2t+2ca4co1t"), 14, 20, 14, 14},
      {MACHINE("AMD-17h-Zen-2xEpyc-7451"), 48, 96, 3, 6},
      {MACHINE("power8gpudistances"), 8, 16, 1, 4},
  };
  for (size_t i = 0; i < sizeof machines / sizeof *machines; i++) {
    hwloc_topology_t topology = load_or_skip(machines[i].path, machines[i].cores, machines[i].cpus);
    filch_placement placement = plan(topology, NULL, FILCH_NO_QUOTA, (filch_placement_request){0});
    cr_assert(placement.is_pinned && placement.workers == (uint32_t)machines[i].cores, "%s", machines[i].path);
    assert_near(&placement, 0, 0, 0, machines[i].first_cache_seats);
    assert_near(&placement, 0, 1, 0, machines[i].first_node_seats);
    filch_seating_free(&placement);
    assert_every_size_is_balanced(topology, (uint32_t)machines[i].cores);
    hwloc_topology_destroy(topology);
  }
}

Test(real_machines, a_hybrid_chip_fills_fast_cores_then_slow_ones_then_doubles_up) {
  hwloc_topology_t topology = load_or_skip(MACHINE("20em64t-hybrid-1p6c2t+2ca4co1t"), 14, 20);
  filch_placement_request request = {.workers = 3, .pinning = FILCH_PIN_ON};
  assert_seats_and_free(plan(topology, NULL, FILCH_NO_QUOTA, request), "0-1 4-5 8-9");
  request.workers = 8;
  assert_seats_and_free(plan(topology, NULL, FILCH_NO_QUOTA, request), "0-1 2-3 4-5 6-7 8-9 10-11 12 16");
  request.workers = 16;
  assert_seats_and_free(plan(topology, NULL, FILCH_NO_QUOTA, request),
                        "0-1 0-1 2-3 4-5 6-7 6-7 8-9 10-11 12 13 14 15 16 17 18 19");
  hwloc_topology_destroy(topology);
}
