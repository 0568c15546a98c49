/* Virtual workers, for scratch memory that is chosen by filch_worker_index() or filch_slot(). */
#ifndef FILCH_RACES_WORKERS_H
#define FILCH_RACES_WORKERS_H

#include "races/checker.h"

void filch_race_reset_workers(checker *self);

/* A worker that would have made both the earlier access and the running code's, or NO_WORKER. */
int32_t filch_race_common_worker(checker *self, stamp earlier);

/* A quick test, which knows only the last strand that filch_race_common_worker() found. */
static inline bool had_common_worker(const checker *self, stamp earlier) {
  return time_of(earlier) == self->last_holder_time && self->time == self->last_holder_seen;
}

/* Orders the running branch after the worker's earlier branches. */
void filch_race_acquire_worker(checker *self, int32_t worker);

void filch_race_release_workers(checker *self, const branch *holder);

/* For a task that does not come after its spawner's latest code. */
void filch_race_release_workers_of_outer_branches(checker *self);

#endif
