/* The runtimes and pools of one round, and who holds their slots and indices. */
#ifndef FILCH_TESTS_STRESS_WORLD_H
#define FILCH_TESTS_STRESS_WORLD_H

#include <filch/filch.h>

#include "tests/stress/dice.h"

enum { MOST_WORKERS = 256, MOST_RUNTIMES = 3, MOST_POOLS = 2, MOST_CALLERS = 6 };

/* Identifies the thread that has the slot or index, or is null. */
typedef _Atomic(const void *) holder;

/* A runtime, which is the default one if both handles are null. */
typedef struct venue {
  filch_runtime *runtime;
  filch_pool *pool;
  size_t workers;
  bool keeps_every_job;
  holder slots[MOST_WORKERS + FILCH_MAX_CALLERS];
} venue;

/* One caller's stay in a runtime, or the life of a pool. */
typedef struct visit {
  venue *venue;
  holder indices[MOST_WORKERS];
} visit;

typedef struct world {
  venue runtimes[MOST_RUNTIMES], default_runtime, pools[MOST_POOLS];
  visit pool_visits[MOST_POOLS];
  uint32_t runtime_count, pool_count;
  _Atomic int32_t spare_threads; /* How many more tasks may block, and still leave a thread to run their children. */
} world;

/* Sizes the default runtime, before it starts. */
void prepare_default_runtime(void);

/* Callers start in the first runtime, and `spare_threads` speaks of that one. */
world *create_world(dice *luck, uint32_t most_workers, bool has_neighbours, bool needs_pool);

bool take_spare_thread(world *self);
void return_spare_threads(world *self, uint32_t count);

/* Checks the pools' wake-ups and books. Returns how many steals there were in the runtimes. */
uint64_t destroy_world(world *self, dice *luck);

#endif
