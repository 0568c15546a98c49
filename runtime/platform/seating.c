#include "runtime/platform/seating.h"

#include <stdlib.h>

#include "runtime/platform/machine.h"
#include "runtime/platform/pin_targets.h"

static uint32_t smaller(uint32_t a, uint32_t b) { return a < b ? a : b; }

static filch_status find_usable(hwloc_const_bitmap_t allowed, const filch_placement_request *request,
                                hwloc_bitmap_t usable) {
  if ((request->cpus == NULL) != (request->cpu_count == 0)) return FILCH_BAD_CPU;
  if (request->cpus == NULL) return hwloc_bitmap_copy(usable, allowed) == 0 ? FILCH_OK : FILCH_NO_MEMORY;
  for (size_t i = 0; i < request->cpu_count; i++) {
    if (request->cpus[i] < 0) return FILCH_BAD_CPU;
    const unsigned cpu = (unsigned)request->cpus[i];
    if (!hwloc_bitmap_isset(allowed, cpu) || hwloc_bitmap_isset(usable, cpu)) return FILCH_BAD_CPU;
    if (hwloc_bitmap_set(usable, cpu) != 0) return FILCH_NO_MEMORY;
  }
  return FILCH_OK;
}

/* Finds the target's last-level cache and its NUMA node, and stores the smaller of the two first. */
static void find_neighbourhoods(hwloc_obj_t target, hwloc_obj_t near[2]) {
  hwloc_obj_t node = target;
  while (node->memory_arity == 0 && node->parent != NULL) node = node->parent;
  hwloc_obj_t cache = NULL;
  for (hwloc_obj_t object = target; object != NULL; object = object->parent) {
    if (hwloc_obj_type_is_dcache(object->type)) cache = object;
    if (object->type == HWLOC_OBJ_PACKAGE && cache == NULL) cache = object; /* The best guess, with no caches shown. */
  }
  if (cache == NULL) cache = node;
  /* With sub-NUMA clustering, one cache spans several nodes. */
  const bool cache_is_inside = cache->depth >= node->depth;
  near[0] = cache_is_inside ? cache : node;
  near[1] = cache_is_inside ? node : cache;
}

/* Seats follow the topology's tree, so those under one object are consecutive. */
static filch_seat_range seats_under(const filch_placement *placement, uint32_t seat, const struct hwloc_obj *object) {
  hwloc_bitmap_t const *cpus = placement->machine->seat_cpus;
  filch_seat_range range = {seat, seat + 1};
  while (range.begin > 0 && hwloc_bitmap_isincluded(cpus[range.begin - 1], object->cpuset)) range.begin--;
  while (range.end < placement->workers && hwloc_bitmap_isincluded(cpus[range.end], object->cpuset)) range.end++;
  return range;
}

static void mark_neighbourhoods(filch_placement *placement, const filch_pin_target *targets, uint32_t target_count) {
  hwloc_obj_t previous[2] = {NULL, NULL};
  uint32_t seat = 0;
  for (uint32_t i = 0; i < target_count; i++) {
    hwloc_obj_t near[2];
    find_neighbourhoods(targets[i].object, near);
    for (const uint32_t end = seat + targets[i].seats; seat < end; seat++) {
      for (uint32_t level = 0; level < 2; level++) {
        placement->seats[seat].near[level] = seat > 0 && near[level] == previous[level]
                                                 ? placement->seats[seat - 1].near[level]
                                                 : seats_under(placement, seat, near[level]);
        previous[level] = near[level];
      }
    }
  }
}

static bool pin_seats(filch_placement *placement, const filch_pin_target *targets, uint32_t target_count) {
  filch_machine *machine = placement->machine;
  machine->cpu_limit = (uint32_t)hwloc_bitmap_last(machine->usable) + 1;
  machine->seat_of_cpu = calloc(machine->cpu_limit, sizeof *machine->seat_of_cpu);
  machine->seat_cpus = calloc(placement->workers, sizeof(hwloc_bitmap_t));
  if (machine->seat_of_cpu == NULL || machine->seat_cpus == NULL) return false;
  for (uint32_t cpu = 0; cpu < machine->cpu_limit; cpu++) machine->seat_of_cpu[cpu] = FILCH_NO_SEAT;

  uint32_t seat = 0;
  for (uint32_t i = 0; i < target_count; i++) {
    for (const uint32_t end = seat + targets[i].seats; seat < end; seat++) {
      hwloc_bitmap_t cpus = machine->seat_cpus[seat] = hwloc_bitmap_alloc();
      if (cpus == NULL || hwloc_bitmap_and(cpus, targets[i].object->cpuset, machine->usable) != 0) return false;
      if (targets[i].seats > 1) continue;
      for (int cpu = hwloc_bitmap_first(cpus); cpu >= 0; cpu = hwloc_bitmap_next(cpus, cpu)) {
        machine->seat_of_cpu[cpu] = seat;
      }
    }
  }
  mark_neighbourhoods(placement, targets, target_count);
  return true;
}

/* Chooses the number of workers, and starts each seat with neighbourhoods that contain all the seats. */
static bool add_seats(filch_placement *placement, uint32_t requested, uint32_t useful) {
  const uint32_t automatic = smaller(smaller(useful, placement->machine->quota), FILCH_MAX_WORKERS);
  placement->workers = requested != 0 ? requested : automatic;
  placement->seats = calloc(placement->workers, sizeof *placement->seats);
  if (placement->seats == NULL) return false;
  for (uint32_t seat = 0; seat < placement->workers; seat++) {
    for (uint32_t level = 0; level < FILCH_NEIGHBOURHOODS; level++) {
      placement->seats[seat].near[level] = (filch_seat_range){0, placement->workers};
    }
  }
  return true;
}

/* False without memory. */
static bool seat_workers(filch_placement *placement, const filch_placement_request *request) {
  const filch_machine *machine = placement->machine;
  const uint32_t cpu_count = (uint32_t)hwloc_bitmap_weight(machine->usable);
  placement->parallelism = smaller(cpu_count, machine->quota);
  if (machine->topology == NULL ||
      !hwloc_bitmap_isincluded(machine->usable, hwloc_topology_get_topology_cpuset(machine->topology))) {
    return add_seats(placement, request->workers, cpu_count);
  }

  filch_pin_target *targets = calloc(cpu_count, sizeof *targets);
  if (targets == NULL) return false;
  const bool is_per_cpu = request->cpus != NULL || request->counts_every_cpu;
  const uint32_t target_count = filch_pin_targets_find(machine->topology, machine->usable, is_per_cpu, targets);
  /* On a single core, a second hardware thread is all the parallelism there is. */
  bool has_memory = add_seats(placement, request->workers, target_count == 1 ? smaller(cpu_count, 2) : target_count);
  placement->is_pinned =
      request->pinning == FILCH_PIN_ON || (request->pinning == FILCH_PIN_AUTO && placement->workers == target_count);
  if (has_memory && placement->is_pinned) {
    filch_pin_targets_share(targets, target_count, placement->workers);
    has_memory = pin_seats(placement, targets, target_count);
  }
  free(targets);
  return has_memory;
}

bool filch_seating_needs_topology(const filch_resources *resources, const filch_placement_request *request) {
  const bool has_list = request->cpus != NULL;
  const uint32_t allowed_cpus = (uint32_t)hwloc_bitmap_weight(resources->allowed);
  const bool is_single = request->workers != 0
                             ? request->workers == 1
                             : resources->quota == 1 || (has_list ? request->cpu_count : allowed_cpus) == 1;
  if (is_single && request->has_caller) return false;
  if (request->pinning == FILCH_PIN_ON) return true;
  if (request->pinning == FILCH_PIN_OFF) {
    return request->workers == 0 && !has_list && !request->counts_every_cpu && !is_single;
  }
  if (request->workers == 0) return true;
  return has_list ? request->workers == request->cpu_count : request->workers <= allowed_cpus;
}

filch_status filch_seating_plan(const filch_resources *resources, const filch_placement_request *request,
                                filch_placement *placement) {
  filch_machine *machine = calloc(1, sizeof *machine);
  *placement = (filch_placement){.machine = machine};
  if (machine == NULL) return FILCH_NO_MEMORY;
  machine->topology = resources->topology;
  machine->quota = resources->quota;
  machine->usable = hwloc_bitmap_alloc();
  filch_status status =
      machine->usable == NULL ? FILCH_NO_MEMORY : find_usable(resources->allowed, request, machine->usable);
  if (status == FILCH_OK && !seat_workers(placement, request)) status = FILCH_NO_MEMORY;
  if (status != FILCH_OK) filch_seating_free(placement);
  return status;
}

void filch_seating_free(filch_placement *placement) {
  filch_machine *machine = placement->machine;
  if (machine == NULL) return;
  if (machine->seat_cpus != NULL) {
    for (uint32_t seat = 0; seat < placement->workers; seat++) hwloc_bitmap_free(machine->seat_cpus[seat]);
  }
  free(machine->seat_cpus);
  free(machine->seat_of_cpu);
  hwloc_bitmap_free(machine->usable);
  free(machine);
  free(placement->seats);
  *placement = (filch_placement){0};
}
