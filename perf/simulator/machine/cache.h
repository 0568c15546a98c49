/* Cache coherence: which cores hold each line, and what it costs to move one. Caches have no limit of size. */
#ifndef FILCH_SIMULATOR_CACHE_H
#define FILCH_SIMULATOR_CACHE_H

#include "perf/simulator/machine/address_space.h"
#include "perf/simulator/machine/cores.h"
#include "perf/simulator/machine/stalls.h"

enum { SIM_LINE_SIZE = 64 };

/* How far a thread may run ahead of the others at an access that hits. Less would cost many more switches. A plain
 * access has a limit only so that a spin on a volatile lets the others run. */
#define SIM_ATOMIC_LEAD (25 * SIM_NS)
#define SIM_PLAIN_LEAD SIM_MS

typedef enum sim_access { SIM_LOAD, SIM_STORE, SIM_LOCKED } sim_access;

/* All zero until it is first touched. */
typedef struct sim_line {
  _Alignas(SIM_LINE_SIZE) sim_core_set sharers;
  sim_time busy_until; /* When the next transfer may start. */
  uint16_t owner;      /* One more than the core that may write it; or 0. */
  bool is_touched, was_last_written;
} sim_line;

/* An address outside the simulated space leads to some other line. That is harmless, since such accesses always hit. */
static inline sim_line *sim_line_of(const volatile void *address) {
  return (sim_line *)(SIM_SPACE_END + ((uintptr_t)address & (SIM_SPACE_END - SIM_LINE_SIZE)));
}

static inline bool sim_line_allows(const sim_line *line, uint32_t core, sim_access access) {
  return access == SIM_LOAD ? sim_core_set_has(&line->sharers, core) : line->owner == core + 1;
}

/* Waits for the store buffer to empty, as a fence or a locked instruction does. */
void sim_cache_drain_stores(sim_site site);

/* Charges for a hit, and returns whether nothing else is to be done. Most of a run's real time is spent here. */
static inline bool sim_cache_try_hit(const volatile void *address, sim_access access, sim_time lead) {
  sim_thread *const self = sim_self;
  self->now += COST_HIT;
  return __builtin_expect(self->now <= sim_horizon + lead && self->now >= self->prefetches_done &&
                              sim_line_allows(sim_line_of(address), self->core, access),
                          1);
}

void sim_cache_finish_plain(const volatile void *address, sim_access access, sim_site site);
void sim_cache_finish_atomic(const volatile void *address, sim_access access, sim_site site);

/* The caller performs the access as soon as one of these two returns. */
static inline void sim_cache_plain_access(const volatile void *address, sim_access access, sim_site site) {
  if (!sim_cache_try_hit(address, access, SIM_PLAIN_LEAD)) sim_cache_finish_plain(address, access, site);
}

static inline void sim_cache_atomic_access(const volatile void *address, sim_access access, sim_site site) {
  if (!sim_cache_try_hit(address, access, SIM_ATOMIC_LEAD) || access == SIM_LOCKED || sim_settings.explores) {
    sim_cache_finish_atomic(address, access, site);
  }
}

/* The misses of a range overlap. */
void sim_cache_range_access(const volatile void *start, size_t size, sim_access access, sim_site site);

/* Starts the transfer. An access that comes before its end waits for the rest. */
void sim_cache_prefetch(const volatile void *address, sim_access access, sim_site site);

#endif
