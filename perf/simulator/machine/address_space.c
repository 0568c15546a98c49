#include "perf/simulator/machine/address_space.h"

#include <sys/mman.h>

#include "perf/simulator/machine/settings.h"
#include "perf/simulator/machine/wrap.h"

DECLARE_REAL(mmap);

enum { MOST_HOLES = 4096 };

/* Unmapped ranges, each kept for a later mapping of the same size. */
static struct hole {
  uintptr_t start;
  size_t size;
} holes[MOST_HOLES];
static size_t hole_count;

/* Mappings go downwards, as on Linux, since code that takes locks in the order of their addresses can tell. */
static uintptr_t lowest_used = SIM_SPACE_END;

static bool map_at(uintptr_t start, size_t size, int protection, int placement) {
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | placement;
  return REAL(mmap)((void *)start, size, protection, flags, -1, 0) == (void *)start;
}

void sim_space_reserve(void) {
  if (!map_at(SIM_SPACE_START, SIM_SPACE_END - SIM_SPACE_START, PROT_NONE, MAP_FIXED_NOREPLACE) ||
      !map_at(SIM_SPACE_END, SIM_SPACE_END, PROT_READ | PROT_WRITE, MAP_FIXED_NOREPLACE)) {
    sim_fail(SIM_EXIT_UNSUPPORTED, "cannot reserve 2 TiB of address space: check ulimit -v and vm.overcommit_memory");
  }
  /* The lines' states are sparse, so huge pages would mostly hold zeros. */
  madvise((void *)SIM_SPACE_END, SIM_SPACE_END, MADV_NOHUGEPAGE);
}

static size_t whole_pages(size_t size) { return (size + SIM_PAGE_SIZE - 1) / SIM_PAGE_SIZE * SIM_PAGE_SIZE; }

static uintptr_t take_range(size_t size) {
  for (size_t i = hole_count; i-- > 0;) {
    if (holes[i].size != size) continue;
    const uintptr_t start = holes[i].start;
    holes[i] = holes[--hole_count];
    return start;
  }
  if (size > lowest_used - SIM_SPACE_START) return 0;
  lowest_used -= size;
  return lowest_used;
}

void *sim_space_map(size_t size, int protection) {
  const uintptr_t start = size < SIM_SPACE_END ? take_range(whole_pages(size)) : 0;
  return start != 0 && map_at(start, size, protection, MAP_FIXED) ? (void *)start : NULL;
}

void sim_space_unmap(void *start, size_t size) {
  map_at((uintptr_t)start, size, PROT_NONE, MAP_FIXED);
  if (hole_count < MOST_HOLES) holes[hole_count++] = (struct hole){(uintptr_t)start, whole_pages(size)};
}
