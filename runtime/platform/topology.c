#include "runtime/platform/topology.h"

#include <stdatomic.h>
#include <unistd.h>

#include "runtime/platform/clock.h"
#include "runtime/platform/futex.h"

/* The id of the process while one of its threads is inside hwloc, or else 0. hwloc loads plugins under a mutex that it
 * does not reset after fork, so a child that finds its parent's id here must never call hwloc. Making fork wait
 * instead could deadlock, since unloading a plugin takes the lock on the fork handlers. */
static _Atomic uint32_t process_inside;

static bool enter_hwloc(void) {
  const uint32_t self = (uint32_t)getpid();
  for (;;) {
    uint32_t inside = 0;
    /* Acquire pairs with leave_hwloc(). */
    if (atomic_compare_exchange_strong_explicit(&process_inside, &inside, self, memory_order_acquire,
                                                memory_order_relaxed)) {
      return true;
    }
    if (inside != self) return false;
    filch_futex_wait(&process_inside, self, FILCH_NEVER_NS);
  }
}

static void leave_hwloc(void) {
  atomic_store_explicit(&process_inside, 0, memory_order_release); /* Pairs with enter_hwloc(). */
  filch_futex_wake(&process_inside, INT32_MAX);
}

bool filch_topology_configure(hwloc_topology_t topology, bool needs_core_speeds) {
  /* Keep every CPU, since the kernel's mask decides which are allowed. And stop hwloc from probing CPUs by moving the
   * calling thread onto each. */
  unsigned long flags = HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED | HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING;
#if HWLOC_API_VERSION >= 0x00020800
  flags |= HWLOC_TOPOLOGY_FLAG_NO_DISTANCES | HWLOC_TOPOLOGY_FLAG_NO_MEMATTRS;
  if (!needs_core_speeds) flags |= HWLOC_TOPOLOGY_FLAG_NO_CPUKINDS;
#else
  (void)needs_core_speeds;
#endif
  /* I/O devices, instruction caches and memory-side caches are left out by default. */
  return hwloc_topology_set_flags(topology, flags) == 0 &&
         hwloc_topology_set_type_filter(topology, HWLOC_OBJ_L1CACHE, HWLOC_TYPE_FILTER_KEEP_NONE) == 0 &&
         hwloc_topology_set_type_filter(topology, HWLOC_OBJ_DIE, HWLOC_TYPE_FILTER_KEEP_NONE) == 0;
}

hwloc_topology_t filch_topology_load(bool needs_core_speeds) {
  if (!enter_hwloc()) return NULL;
  hwloc_topology_t topology = NULL;
  if (hwloc_topology_init(&topology) != 0) {
    topology = NULL;
  } else if (!filch_topology_configure(topology, needs_core_speeds) || hwloc_topology_load(topology) != 0) {
    hwloc_topology_destroy(topology);
    topology = NULL;
  }
  leave_hwloc();
  return topology;
}

void filch_topology_free(hwloc_topology_t topology) {
  if (topology == NULL || !enter_hwloc()) return;
  hwloc_topology_destroy(topology);
  leave_hwloc();
}
