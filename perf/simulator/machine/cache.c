#include "perf/simulator/machine/cache.h"

#include "perf/simulator/machine/report.h"

extern char end_of_static_data __asm__("_end");

/* A core has this many lines in flight at most. */
enum { PREFETCH_SLOTS = 16 };

static struct prefetch {
  const sim_line *line;
  sim_time arrival;
} prefetches[SIM_MAX_CORES + 1][PREFETCH_SLOTS];

/* The C library's own data lies wherever the host puts it, so it must not affect the run. */
static bool is_modelled(const volatile void *address) {
  return sim_space_holds((uintptr_t)address) || (uintptr_t)address < (uintptr_t)&end_of_static_data;
}

static void grant(sim_line *line, sim_access access) {
  if (access != SIM_LOAD) line->sharers = (sim_core_set){0};
  sim_core_set_add(&line->sharers, sim_self->core);
  line->owner = access == SIM_LOAD ? 0 : (uint16_t)(sim_self->core + 1);
}

/* The first core to touch a line gets it for nothing. */
static bool misses(const volatile void *address, sim_access access) {
  if (!is_modelled(address)) return false;
  sim_line *const line = sim_line_of(address);
  if (!line->is_touched) grant(line, SIM_STORE);
  line->is_touched = true;
  return !sim_line_allows(line, sim_self->core, access);
}

/* A read is near if any copy is in this cluster, and a write if all are. */
static sim_time transfer_time(const sim_line *line, sim_access access) {
  if (sim_settings.near_transfer == sim_settings.far_transfer) return sim_settings.far_transfer;
  const uint32_t first_near = sim_self->core - sim_self->core % sim_settings.cluster_size;
  for (uint32_t word = 0; word < SIM_CORE_SET_WORDS; word++) {
    for (uint64_t bits = line->sharers.words[word]; bits != 0; bits &= bits - 1) {
      const bool is_near = 64 * word + (uint32_t)__builtin_ctzll(bits) - first_near < sim_settings.cluster_size;
      if (access == SIM_LOAD && is_near) return sim_settings.near_transfer;
      if (access != SIM_LOAD && !is_near) return sim_settings.far_transfer;
    }
  }
  return access == SIM_LOAD ? sim_settings.far_transfer : sim_settings.near_transfer;
}

/* Queues for the line, and returns when it will arrive. Writes, and the read that fetches modified data, go one at a
 * time. Other reads overlap. */
static sim_time request(sim_line *line, sim_access access) {
  sim_catch_up();
  const sim_time now = sim_self->now;
  const sim_time start = sim_later(line->busy_until, now);
  const sim_time duration = transfer_time(line, access);
  const bool is_modified = line->was_last_written || (line->owner != 0 && start == now);
  line->busy_until = start + (access != SIM_LOAD || is_modified ? duration : COST_CLEAN_READ);
  line->was_last_written = access != SIM_LOAD;
  return start + duration;
}

static void stall_until(sim_time time, sim_site site) {
  if (time > sim_self->now) sim_spend(SIM_MISSING, time - sim_self->now, site);
}

/* A plain store waits in the store buffer, and the thread goes on. */
static void await_arrival(sim_time arrival, sim_access access, sim_site site) {
  if (access == SIM_STORE) {
    sim_self->stores_done = sim_later(sim_self->stores_done, arrival);
  } else {
    stall_until(arrival, site);
  }
}

static sim_time prefetch_arrival(const sim_line *line) {
  if (sim_self->now >= sim_self->prefetches_done) return 0;
  sim_time arrival = 0;
  for (size_t i = 0; i < PREFETCH_SLOTS; i++) {
    const struct prefetch *const slot = &prefetches[sim_self->core][i];
    if (slot->line == line) arrival = sim_later(arrival, slot->arrival);
  }
  return arrival;
}

static void await_line(const volatile void *address, sim_access access, sim_site site) {
  sim_line *const line = sim_line_of(address);
  const bool is_miss = misses(address, access);
  const sim_time arrival = is_miss ? request(line, access) : prefetch_arrival(line);
  if (arrival <= sim_self->now) return;
  await_arrival(arrival, access, site);
  if (access != SIM_STORE) sim_catch_up();
  if (is_miss) grant(line, access);
}

void sim_cache_drain_stores(sim_site site) {
  sim_self->now += COST_LOCKED;
  stall_until(sim_self->stores_done, site);
}

static inline void finish(const volatile void *address, sim_access access, sim_time lead, sim_site site) {
  sim_catch_up_to_within(lead);
  const sim_thread *const self = sim_self;
  if (!sim_line_allows(sim_line_of(address), self->core, access) || self->now < self->prefetches_done) {
    await_line(address, access, site);
  }
}

void sim_cache_finish_plain(const volatile void *address, sim_access access, sim_site site) {
  finish(address, access, SIM_PLAIN_LEAD, site);
}

void sim_cache_finish_atomic(const volatile void *address, sim_access access, sim_site site) {
  if (access == SIM_LOCKED) sim_cache_drain_stores(site);
  sim_maybe_stall(access != SIM_LOAD, site);
  finish(address, access, SIM_ATOMIC_LEAD, site);
}

void sim_cache_range_access(const volatile void *start, size_t size, sim_access access, sim_site site) {
  if (size == 0) return;
  sim_catch_up_to_within(SIM_PLAIN_LEAD);
  sim_time last_arrival = 0;
  const volatile char *const limit = (const volatile char *)start + size;
  for (const volatile char *address = (const volatile char *)start - (uintptr_t)start % SIM_LINE_SIZE; address < limit;
       address += SIM_LINE_SIZE) {
    sim_line *const line = sim_line_of(address);
    sim_self->now += COST_HIT;
    last_arrival = sim_later(last_arrival, prefetch_arrival(line));
    if (!misses(address, access)) continue;
    last_arrival = sim_later(last_arrival, request(line, access));
    sim_self->now += COST_CLEAN_READ;
    grant(line, access);
  }
  await_arrival(last_arrival, access, site);
}

void sim_cache_prefetch(const volatile void *address, sim_access access, sim_site site) {
  sim_self->now += COST_HIT;
  if (!misses(address, access)) return;
  struct prefetch *const slots = prefetches[sim_self->core];
  struct prefetch *oldest = slots;
  for (struct prefetch *slot = slots; slot < slots + PREFETCH_SLOTS; slot++) {
    if (slot->arrival < oldest->arrival) oldest = slot;
  }
  stall_until(oldest->arrival, site);
  sim_line *const line = sim_line_of(address);
  *oldest = (struct prefetch){line, request(line, access)};
  sim_self->prefetches_done = sim_later(sim_self->prefetches_done, oldest->arrival);
  grant(line, access);
}
