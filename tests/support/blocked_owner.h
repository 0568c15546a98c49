/* An owner that blocks until thieves have run all that it spawned. */
#ifndef FILCH_TESTS_SUPPORT_BLOCKED_OWNER_H
#define FILCH_TESTS_SUPPORT_BLOCKED_OWNER_H

#include "tests/support/stealing.h"
#include "tests/support/threads.h"

static inline void count_up(_Atomic uint32_t *count) { atomic_fetch_add_explicit(count, 1, memory_order_relaxed); }
FILCH_VOID_TASK(count_up, _Atomic uint32_t *);

enum { LARGEST_BATCH = 3000 };

typedef struct batch {
  uint32_t size;
  _Atomic uint32_t done;
  latch *has_spawned; /* May be null. */
} batch;

static inline void wait_for_batch(void *context) {
  batch *const all = context;
  if (all->has_spawned != NULL) latch_open(all->has_spawned);
  AWAIT(atomic_load_explicit(&all->done, memory_order_relaxed) == all->size);
}

/* Calls `meanwhile` with the batch, between the spawns and the syncs. */
static inline void spawn_batch(batch *all, filch_function meanwhile) {
  filch_task(count_up) records[LARGEST_BATCH];
  const uint32_t size = all->size;
  for (uint32_t i = 0; i < size; i++) filch_spawn(count_up, &records[i], &all->done);
  meanwhile(all);
  for (uint32_t i = size; i > 0; i--) filch_sync(count_up, &records[i - 1]);
}

/* With two workers, the only thief is busy during the spawns, so nobody asks for them and most stay private. */
static inline void block_over_private_tasks(void *unused) {
  (void)unused;
  decoy busy;
  send_decoy(&busy);
  spawn_batch(&(batch){.size = 100, .has_spawned = &busy.may_end}, wait_for_batch);
  recall_decoy(&busy);
}

#endif
