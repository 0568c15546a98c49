/* Helpers for tests of the seating plan on described machines. */
#ifndef FILCH_TESTS_PLATFORM_PLANS_H
#define FILCH_TESTS_PLATFORM_PLANS_H

#include "runtime/platform/cgroup.h"
#include "runtime/platform/seating.h"

/* Both load as the library does, and assert the shape that they got. */
hwloc_topology_t load_synthetic(const char *description, int cores, int cpus);
hwloc_topology_t load_xml(const char *path, int cores, int cpus);

/* `allowed` is a list such as "0-3,8", or null for all that the topology allows. */
filch_status try_plan(hwloc_topology_t topology, const char *allowed, uint32_t quota, filch_placement_request request,
                      filch_placement *placement);

/* Asserts that planning succeeds, and that the result keeps every promise of placement.h. */
filch_placement plan(hwloc_topology_t topology, const char *allowed, uint32_t quota, filch_placement_request request);

/* Compares the CPUs of all the seats with a text such as "0-1 2-3", and frees the placement. */
void assert_seats_and_free(filch_placement placement, const char *expected);

/* Checks the size, and frees the placement. */
void assert_floats_and_free(filch_placement placement, uint32_t workers, uint32_t parallelism);

void assert_near(const filch_placement *placement, uint32_t seat, uint32_t level, uint32_t begin, uint32_t end);

/* Plans sizes from 1 to over twice the cores, and asserts that each fills every core before it doubles up. */
void assert_every_size_is_balanced(hwloc_topology_t topology, uint32_t cores);

#endif
