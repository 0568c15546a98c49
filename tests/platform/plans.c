#include "tests/platform/plans.h"

#include <criterion/criterion.h>

#include "runtime/platform/machine.h"
#include "runtime/platform/topology.h"

static hwloc_topology_t load(int (*set_source)(hwloc_topology_t, const char *), const char *source, int cores,
                             int cpus) {
  hwloc_topology_t topology = NULL;
  cr_assert_eq(hwloc_topology_init(&topology), 0);
  cr_assert_eq(set_source(topology, source), 0, "%s", source);
  cr_assert(filch_topology_configure(topology, true));
  cr_assert_eq(hwloc_topology_load(topology), 0, "%s", source);
  cr_assert_eq(hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_CORE), cores, "%s", source);
  cr_assert_eq(hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_PU), cpus, "%s", source);
  return topology;
}

hwloc_topology_t load_synthetic(const char *description, int cores, int cpus) {
  return load(hwloc_topology_set_synthetic, description, cores, cpus);
}

hwloc_topology_t load_xml(const char *path, int cores, int cpus) {
  return load(hwloc_topology_set_xml, path, cores, cpus);
}

filch_status try_plan(hwloc_topology_t topology, const char *allowed, uint32_t quota, filch_placement_request request,
                      filch_placement *placement) {
  hwloc_bitmap_t listed = hwloc_bitmap_alloc();
  if (allowed != NULL) cr_assert_eq(hwloc_bitmap_list_sscanf(listed, allowed), 0);
  const filch_resources resources = {topology, allowed != NULL ? listed : hwloc_topology_get_allowed_cpuset(topology),
                                     quota};
  const filch_status status = filch_seating_plan(&resources, &request, placement);
  if (status == FILCH_OK) cr_assert(hwloc_bitmap_isincluded(placement->machine->usable, resources.allowed));
  hwloc_bitmap_free(listed);
  return status;
}

static bool neighbourhoods_nest(const filch_placement *placement, uint32_t seat) {
  filch_seat_range inner = {seat, seat + 1};
  for (uint32_t level = 0; level < FILCH_NEIGHBOURHOODS; level++) {
    const filch_seat_range outer = placement->seats[seat].near[level];
    if (outer.begin > inner.begin || outer.end < inner.end) return false;
    if (!placement->is_pinned && outer.end - outer.begin != placement->workers) return false;
    inner = outer;
  }
  return inner.begin == 0 && inner.end == placement->workers;
}

static bool cpu_leads_to_its_only_seat(const filch_placement *placement, int32_t cpu) {
  uint32_t expected = FILCH_NO_SEAT;
  uint32_t seats = 0;
  for (uint32_t seat = 0; placement->is_pinned && seat < placement->workers; seat++) {
    if (!hwloc_bitmap_isset(placement->machine->seat_cpus[seat], (unsigned)cpu)) continue;
    expected = ++seats == 1 ? seat : FILCH_NO_SEAT;
  }
  return filch_placement_seat_of_cpu(placement, cpu) == expected;
}

/* Criterion sends a message for each assertion, so these loops assert only when they fail. */
static void assert_valid(const filch_placement *placement) {
  const filch_machine *machine = placement->machine;
  cr_assert(placement->workers >= 1 && placement->parallelism >= 1);
  for (uint32_t seat = 0; seat < placement->workers; seat++) {
    if (!neighbourhoods_nest(placement, seat)) cr_assert_fail("seat %u has bad neighbourhoods", seat);
    if (!placement->is_pinned) continue;
    hwloc_const_bitmap_t cpus = machine->seat_cpus[seat];
    if (hwloc_bitmap_iszero(cpus) || !hwloc_bitmap_isincluded(cpus, machine->usable)) {
      cr_assert_fail("seat %u is outside the mask", seat);
    }
  }
  for (int32_t cpu = -1; cpu <= hwloc_bitmap_last(machine->usable) + 1; cpu++) {
    if (!cpu_leads_to_its_only_seat(placement, cpu)) cr_assert_fail("CPU %d has the wrong seat", cpu);
  }
}

filch_placement plan(hwloc_topology_t topology, const char *allowed, uint32_t quota, filch_placement_request request) {
  filch_placement placement;
  cr_assert_eq(try_plan(topology, allowed, quota, request, &placement), FILCH_OK);
  assert_valid(&placement);
  return placement;
}

void assert_seats_and_free(filch_placement placement, const char *expected) {
  cr_assert(placement.is_pinned);
  char text[512] = "";
  size_t length = 0;
  for (uint32_t seat = 0; seat < placement.workers; seat++) {
    if (seat > 0) text[length++] = ' ';
    length +=
        (size_t)hwloc_bitmap_list_snprintf(text + length, sizeof text - length, placement.machine->seat_cpus[seat]);
    cr_assert_lt(length, sizeof text - 1);
  }
  cr_assert_str_eq(text, expected, "got seats %s, not %s", text, expected);
  filch_seating_free(&placement);
}

void assert_floats_and_free(filch_placement placement, uint32_t workers, uint32_t parallelism) {
  cr_assert_not(placement.is_pinned);
  cr_assert_eq(placement.workers, workers);
  cr_assert_eq(placement.parallelism, parallelism);
  filch_seating_free(&placement);
}

void assert_near(const filch_placement *placement, uint32_t seat, uint32_t level, uint32_t begin, uint32_t end) {
  const filch_seat_range near = placement->seats[seat].near[level];
  cr_assert(near.begin == begin && near.end == end, "seat %u, level %u: [%u, %u)", seat, level, near.begin, near.end);
}

static void assert_balanced(const filch_placement *placement, uint32_t cores) {
  hwloc_bitmap_t const *cpus = placement->machine->seat_cpus;
  const uint32_t least = placement->workers / cores;
  uint32_t cores_used = 0;
  for (uint32_t first = 0; first < placement->workers; cores_used++) {
    uint32_t seats = 1;
    while (first + seats < placement->workers && hwloc_bitmap_isequal(cpus[first], cpus[first + seats])) seats++;
    if (seats < least || seats > least + 1) cr_assert_fail("%u of %u seats on one core", seats, placement->workers);
    first += seats;
  }
  cr_assert_eq(cores_used, least == 0 ? placement->workers : cores);
}

void assert_every_size_is_balanced(hwloc_topology_t topology, uint32_t cores) {
  const uint32_t sizes[] = {1, 2, 3, cores / 2 + 1, cores, cores + 1, 2 * cores - 1, 2 * cores + 3};
  for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
    filch_placement placement =
        plan(topology, NULL, FILCH_NO_QUOTA, (filch_placement_request){.workers = sizes[i], .pinning = FILCH_PIN_ON});
    cr_assert(placement.is_pinned && placement.workers == sizes[i]);
    assert_balanced(&placement, cores);
    filch_seating_free(&placement);
  }
}
