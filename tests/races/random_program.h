/* A random parallel program, as a tree of steps, and the races that its graph has. */
#ifndef FILCH_TESTS_RANDOM_PROGRAM_H
#define FILCH_TESTS_RANDOM_PROGRAM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { CELLS = 32, SLOTS = 6, KEYS = 3, MOST_STEPS = 14, MOST_BODIES = 12, MOST_GROUPS = 8, STAGES = 3 };

enum { ALL_CELLS = CELLS }; /* In place of a cell that is read. */

typedef enum step_kind {
  ACCESS,
  SPAWN,
  SYNC,
  LOOP,
  JOIN,
  GROUP, /* Makes a group, runs its body in place, and waits. */
  GROUP_SPAWN,
  DEPENDENT_SPAWN,
  PIPELINE, /* Each item has a body for the source, and for the two stages. */
  PADDING,  /* Many strands with no accesses. */
  RELEASE,
  ACQUIRE
} step_kind;

typedef struct step {
  step_kind kind;
  size_t number; /* The cell, slot, enclosing group, key, capacity or amount of padding. */
  bool is_write;
  size_t offset, size; /* Within a cell. */
  uint8_t modes[KEYS]; /* A dependent task's access to each key, or 0; or whether each stage is serial. */
  size_t body_count;
  struct body *bodies[MOST_BODIES];
} step;

typedef struct body {
  size_t count;
  step steps[MOST_STEPS + 2 * SLOTS];
} body;

/* It is valid until the next call. */
const body *generate_program(uint64_t seed, bool has_atomics);

/* A bit for each cell with two conflicting accesses that no path in the graph connects. */
uint32_t racing_cells(const body *program);

#endif
