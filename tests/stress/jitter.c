#include "tests/stress/jitter.h"

#include <sched.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>

#define FILCH_RACE_POINTS 1 /* For the prototype, also where the library has none. */
#include "deque/race_point.h"

static _Atomic uint64_t round_seed, threads_seen;
static _Thread_local uint64_t seed_of_own_luck;
static _Thread_local dice own_luck;

void jitter_reseed(uint64_t seed) {
  atomic_store_explicit(&round_seed, seed, memory_order_relaxed);
  atomic_store_explicit(&threads_seen, 0, memory_order_relaxed);
}

void dawdle(dice *luck) {
  const uint32_t manner = roll_below(luck, 16);
  if (manner == 0) {
    sched_yield();
  } else if (manner < 4) {
    nanosleep(&(struct timespec){.tv_nsec = roll_below(luck, 250000)}, NULL);
  } else {
    for (volatile uint32_t turns = roll_below(luck, 1U << manner); turns > 0; turns--) continue;
  }
}

/* A point is known by its name, not its address, so that a seed means the same in every run. */
static uint32_t odds_of_delay(const char *name, uint64_t seed) {
  if (seed % 8 == 0) return UINT32_MAX; /* Some races need full speed. */
  uint64_t hash = seed;
  for (const char *letter = name; *letter != '\0'; letter++) hash = hash * 31 + (uint64_t)*letter;
  const uint32_t odds = mix(hash, 0) % 5 == 0 ? 2 : 128;
  return strncmp(name, "look:", 5) == 0 ? 16 * odds : odds; /* Each sweep passes it once for every worker. */
}

void filch_race_point(const char *name) {
  const uint64_t seed = atomic_load_explicit(&round_seed, memory_order_relaxed);
  if (seed_of_own_luck != seed) {
    seed_of_own_luck = seed;
    own_luck.state = mix(seed, atomic_fetch_add_explicit(&threads_seen, 1, memory_order_relaxed));
  }
  if (one_in(&own_luck, odds_of_delay(name, seed))) dawdle(&own_luck);
}
