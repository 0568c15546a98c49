#include "runtime/platform/affinity.h"

void filch_affinity_add_thread(filch_affinity *affinity, pid_t thread_id) {
  filch_affinity added;
  if (sched_getaffinity(thread_id, sizeof added.sets, added.sets) != 0) return;
  CPU_OR_S(sizeof added.sets, affinity->sets, affinity->sets, added.sets);
}

bool filch_affinity_to_bitmap(const filch_affinity *affinity, hwloc_bitmap_t bitmap) {
  hwloc_bitmap_zero(bitmap);
  for (unsigned cpu = 0; cpu < FILCH_MAX_CPUS; cpu++) {
    if (CPU_ISSET_S(cpu, sizeof affinity->sets, affinity->sets) && hwloc_bitmap_set(bitmap, cpu) != 0) return false;
  }
  return true;
}

void filch_affinity_from_bitmap(filch_affinity *affinity, hwloc_const_bitmap_t bitmap) {
  CPU_ZERO_S(sizeof affinity->sets, affinity->sets);
  for (int cpu = hwloc_bitmap_first(bitmap); cpu >= 0; cpu = hwloc_bitmap_next(bitmap, cpu)) {
    CPU_SET_S((size_t)cpu, sizeof affinity->sets, affinity->sets);
  }
}
