/* Tells a profile and ThreadSanitizer which dependent tasks follow which.
 *
 * The edges cannot do that, since a task gets no edge from a predecessor that ended before its spawn. So each task
 * notes its end under its addresses, and looks them up when it starts. Conflicting tasks run in the order of their
 * spawns, so it finds exactly its predecessors. */
#ifndef FILCH_GROUPS_ACCESS_HISTORY_H
#define FILCH_GROUPS_ACCESS_HISTORY_H

#include "runtime/groups/dependent_task.h"

/* Only a profile adds to it. All zero is empty. */
typedef struct filch_access_history {
  filch_spinlock lock;
  struct filch_history_set *sets;
  size_t set_count; /* A power of two. */
} filch_access_history;

void filch_access_history_destroy(filch_access_history *history);

/* The longest path to the task's start: through its spawn, or through a predecessor. */
filch_path filch_access_history_start_of(filch_access_history *history, const filch_dependent_task *task);
void filch_access_history_note_end(filch_access_history *history, const filch_dependent_task *task, filch_path end);

/* For the sanitizer, before and after the task or its clean-up. */
void filch_access_history_acquire(const filch_access_history *history, const filch_dependent_task *task);
void filch_access_history_release(const filch_access_history *history, const filch_dependent_task *task);

#endif
