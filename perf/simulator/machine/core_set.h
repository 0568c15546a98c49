#ifndef FILCH_SIMULATOR_CORE_SET_H
#define FILCH_SIMULATOR_CORE_SET_H

#include <stdbool.h>
#include <stdint.h>

/* A machine also has a spare core, numbered after the others. */
enum { SIM_MAX_CORES = 256, SIM_CORE_SET_WORDS = SIM_MAX_CORES / 64 + 1 };

typedef struct sim_core_set {
  uint64_t words[SIM_CORE_SET_WORDS];
} sim_core_set;

static inline bool sim_core_set_has(const sim_core_set *set, uint32_t core) {
  return set->words[core / 64] >> (core % 64) & 1;
}

static inline void sim_core_set_add(sim_core_set *set, uint32_t core) {
  set->words[core / 64] |= UINT64_C(1) << (core % 64);
}

#endif
