/* Seeded programs of dependent tasks, whose results depend on every order that the accesses promise. */
#ifndef FILCH_TESTS_GROUPS_RANDOM_DEPENDENCIES_H
#define FILCH_TESTS_GROUPS_RANDOM_DEPENDENCIES_H

#include <filch/filch.h>
#include <string.h>

#include "tests/stress/dice.h"

enum { MOST_CELLS = 3000, MOST_USES = 20, MOST_STEPS = 6000, MOST_BALLAST = 1500 };

typedef struct program_state {
  uint64_t cells[MOST_CELLS];
  uint64_t seen[MOST_STEPS]; /* What each step read. */
} program_state;

typedef struct program_step {
  program_state *state;
  uint64_t seed;
  uint32_t number, cell_count;
  char ballast[MOST_BALLAST];
} program_step;

static inline size_t uses_of(const program_step *step, filch_access uses[MOST_USES]) {
  dice luck = {mix(step->seed, step->number)};
  const size_t count = roll_below(&luck, one_in(&luck, 20) ? MOST_USES + 1 : 5);
  const uint32_t write_odds = 2 + (uint32_t)(step->seed % 3) * 10;
  for (size_t i = 0; i < count; i++) {
    uses[i].address = &step->state->cells[roll_below(&luck, step->cell_count)];
    uses[i].mode = one_in(&luck, write_odds) ? FILCH_WRITES : FILCH_READS;
  }
  return count;
}

static inline int run_program_step(void *args) {
  const program_step *const step = args;
  filch_access uses[MOST_USES];
  const size_t count = uses_of(step, uses);
  uint64_t seen = step->number + 1 + (uintptr_t)args % 64;
  for (size_t i = 0; i < count; i++) seen = mix(seen, *(const uint64_t *)uses[i].address);
  for (size_t i = 0; i < count; i++) {
    if (uses[i].mode == FILCH_WRITES) *(uint64_t *)uses[i].address = seen;
  }
  step->state->seen[step->number] += seen;
  return 0;
}

/* Runs a program in the group and by plain calls, and compares every value that was read or left. */
static inline bool matches_serial_order(filch_group *group, uint64_t seed, uint32_t steps) {
  static const uint32_t cell_counts[] = {1, 4, 30, 200, MOST_CELLS};
  static const size_t ballasts[] = {0, 0, 0, 0, 0, 100, 400, MOST_BALLAST};
  static program_state serial;
  static program_state parallel;
  memset(&serial, 0, sizeof serial);
  memset(&parallel, 0, sizeof parallel);
  dice luck = {seed};
  _Alignas(64) program_step step = {.seed = seed, .cell_count = cell_counts[seed % 5]};
  for (; step.number < steps; step.number++) {
    step.state = &serial;
    (void)run_program_step(&step);
    step.state = &parallel;
    filch_access uses[MOST_USES];
    const size_t count = uses_of(&step, uses);
    filch_group_spawn_after(group, run_program_step, &step, offsetof(program_step, ballast) + PICK(&luck, ballasts),
                            uses, count);
  }
  return filch_group_wait(group, NULL) == FILCH_OK && memcmp(&serial, &parallel, sizeof serial) == 0;
}

#endif
