#include "runtime/platform/pin_targets.h"

/* If the topology shows no cores, each CPU counts as a core. */
static hwloc_obj_t core_of(hwloc_obj_t cpu) {
  for (hwloc_obj_t object = cpu; object != NULL; object = object->parent) {
    if (object->type == HWLOC_OBJ_CORE) return object;
  }
  return cpu;
}

/* hwloc lists the kinds slowest first, unless it could not rank them. */
static uint32_t speed_of(hwloc_topology_t topology, const struct hwloc_obj *cpu) {
  const int kind = hwloc_cpukinds_get_by_cpuset(topology, cpu->cpuset, 0);
  int rank = -1;
  if (kind >= 0) hwloc_cpukinds_get_info(topology, (unsigned)kind, NULL, &rank, NULL, NULL, 0);
  return rank > 0 ? (uint32_t)rank : 0;
}

uint32_t filch_pin_targets_find(hwloc_topology_t topology, hwloc_const_bitmap_t usable, bool one_per_cpu,
                                filch_pin_target *targets) {
  uint32_t count = 0;
  for (hwloc_obj_t cpu = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PU, 0); cpu != NULL; cpu = cpu->next_cousin) {
    if (!hwloc_bitmap_isset(usable, cpu->os_index)) continue;
    const bool shares_core = count > 0 && core_of(targets[count - 1].object) == core_of(cpu);
    if (shares_core && !one_per_cpu) {
      targets[count - 1].cpus++;
      continue;
    }
    targets[count] = (filch_pin_target){.object = one_per_cpu ? cpu : core_of(cpu),
                                        .cpus = 1,
                                        .earlier_siblings = shares_core ? targets[count - 1].earlier_siblings + 1 : 0,
                                        .speed = speed_of(topology, cpu)};
    count++;
  }
  return count;
}

/* A score for giving the target one more seat; the highest wins. In order of importance, it favours few seats so far,
 * an unused hardware thread, few earlier targets on the same core, and a high speed. Each part fits in 16 bits. */
static uint64_t claim_of(const filch_pin_target *target) {
  return (uint64_t)(UINT16_MAX - target->seats) << 48 | (uint64_t)(target->cpus > target->seats) << 32 |
         (uint64_t)(UINT16_MAX - target->earlier_siblings) << 16 | target->speed;
}

/* Gives up to `seats` to the targets with the best claim, one each and evenly spaced. Returns how many it gave. */
static uint32_t serve_best_claims(filch_pin_target *targets, uint32_t target_count, uint32_t seats) {
  uint64_t best = 0;
  uint32_t claimants = 0;
  for (uint32_t i = 0; i < target_count; i++) {
    const uint64_t claim = claim_of(&targets[i]);
    if (claim > best) {
      best = claim;
      claimants = 0;
    }
    if (claim == best) claimants++;
  }
  const uint32_t wanted = seats < claimants ? seats : claimants;
  uint32_t given = 0;
  uint32_t passed = 0;
  for (uint32_t i = 0; i < target_count; i++) {
    if (claim_of(&targets[i]) != best) continue;
    if (given < wanted && passed == given * claimants / wanted) {
      targets[i].seats++;
      given++;
    }
    passed++;
  }
  return given;
}

void filch_pin_targets_share(filch_pin_target *targets, uint32_t target_count, uint32_t seats) {
  while (seats > 0) seats -= serve_best_claims(targets, target_count, seats);
}
