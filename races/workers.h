/* Virtual workers, for scratch memory that is chosen by filch_worker_index() or filch_slot(). */
#ifndef FILCH_RACES_WORKERS_H
#define FILCH_RACES_WORKERS_H

#include "races/checker.h"

void filch_race_reset_workers(checker *self);

/* Orders the running branch after what has run on its workers. */
void filch_race_acquire_workers(checker *self);

void filch_race_release_workers(checker *self, const branch *holder);

/* For a task that does not come after its spawner's latest code. */
void filch_race_release_workers_of_outer_branches(checker *self);

#endif
