#include "perf/simulator/machine/random.h"

#include "perf/simulator/machine/settings.h"

static uint64_t scramble(uint64_t value) {
  const __uint128_t product = (__uint128_t)(value ^ UINT64_C(0xa0761d6478bd642f)) * UINT64_C(0xe7037ed1a0b428db);
  return (uint64_t)(product >> 64) ^ (uint64_t)product;
}

uint64_t sim_random_hash(uint64_t value) { return scramble(scramble(scramble(sim_settings.seed) + value)); }

uint64_t sim_random_below(uint64_t bound) {
  static uint64_t draws;
  return (uint64_t)((__uint128_t)sim_random_hash(--draws) * bound >> 64);
}

sim_time sim_random_around(sim_time delay) {
  return delay - delay / 4 + (sim_time)sim_random_below((uint64_t)delay / 2 + 1);
}
