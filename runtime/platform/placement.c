/* Reads the CPU mask, the quota and the topology, and passes them to filch_seating_plan(). */
#include "runtime/platform/placement.h"

#include <unistd.h>

#include "runtime/platform/cgroup.h"
#include "runtime/platform/errno_guard.h"
#include "runtime/platform/host.h"
#include "runtime/platform/machine.h"
#include "runtime/platform/seating.h"
#include "runtime/platform/starter.h"
#include "runtime/platform/topology.h"

static bool allow_online_cpus(hwloc_bitmap_t allowed) {
  const long online = sysconf(_SC_NPROCESSORS_ONLN);
  return hwloc_bitmap_set_range(allowed, 0, online > 1 ? (int)online - 1 : 0) == 0;
}

/* HWLOC_SYNTHETIC and HWLOC_XMLFILE describe another machine, whose CPU numbers are unrelated to the real ones. The
 * seats are laid out on the whole of that machine, while the real mask still limits the number of workers. */
static void simulate(filch_resources *resources) {
  const uint32_t real_cpus = (uint32_t)hwloc_bitmap_weight(resources->allowed);
  if (real_cpus < resources->quota) resources->quota = real_cpus;
  resources->allowed = hwloc_topology_get_allowed_cpuset(resources->topology);
}

static filch_status place_on_host(const filch_placement_request *request, hwloc_bitmap_t allowed,
                                  filch_placement *placement) {
  filch_affinity process_cpus;
  filch_host_read_cpus(&process_cpus);
  if (!filch_affinity_to_bitmap(&process_cpus, allowed)) return FILCH_NO_MEMORY;
  /* If a sandbox hides the mask, nothing is pinned, since any CPU might lie outside the mask. */
  const bool knows_mask = !hwloc_bitmap_iszero(allowed);
  if (!knows_mask && !allow_online_cpus(allowed)) return FILCH_NO_MEMORY;

  filch_resources resources = {.allowed = allowed};
  if (!filch_cgroup_read_quota("", &resources.quota)) return FILCH_NO_MEMORY;
  if (knows_mask && filch_seating_needs_topology(&resources, request)) {
    resources.topology = filch_topology_load(request->pinning == FILCH_PIN_ON);
  }
  const bool is_simulated =
      resources.topology != NULL && !hwloc_topology_is_thissystem(resources.topology) && request->cpus == NULL;
  if (is_simulated) simulate(&resources);

  const filch_status status = filch_seating_plan(&resources, request, placement);
  if (status != FILCH_OK) {
    filch_topology_free(resources.topology);
    return status;
  }
  filch_machine *machine = placement->machine;
  machine->has_list = request->cpus != NULL;
  filch_process_mask_init(&machine->process_mask, &process_cpus);
  machine->scheduling = filch_scheduling_of_this_thread();
  return FILCH_OK;
}

filch_status filch_placement_create(const filch_placement_request *request, filch_placement *placement) {
  *placement = (filch_placement){0};
  const filch_errno_guard guard = filch_errno_guard_begin();
  hwloc_bitmap_t allowed = hwloc_bitmap_alloc();
  const filch_status status = allowed == NULL ? FILCH_NO_MEMORY : place_on_host(request, allowed, placement);
  hwloc_bitmap_free(allowed);
  filch_errno_guard_end(guard);
  return status;
}

void filch_placement_destroy(filch_placement *placement) {
  if (placement->machine == NULL) return;
  const filch_errno_guard guard = filch_errno_guard_begin();
  filch_starter_destroy(placement->machine->starter);
  filch_topology_free(placement->machine->topology);
  filch_seating_free(placement);
  filch_errno_guard_end(guard);
}

bool filch_placement_add_starter(filch_placement *placement) {
  const filch_errno_guard guard = filch_errno_guard_begin();
  placement->machine->starter = filch_starter_create(placement);
  filch_errno_guard_end(guard);
  return placement->machine->starter != NULL;
}

uint32_t filch_placement_seat_of_cpu(const filch_placement *placement, int32_t cpu) {
  const filch_machine *machine = placement->machine;
  return cpu >= 0 && (uint32_t)cpu < machine->cpu_limit ? machine->seat_of_cpu[cpu] : FILCH_NO_SEAT;
}
