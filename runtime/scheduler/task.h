/* The slow paths of spawn and sync. The fast ones are inline, in <filch/detail/record.h>. */
#ifndef FILCH_SCHEDULER_TASK_H
#define FILCH_SCHEDULER_TASK_H

#include <filch/task.h>

#include "runtime/scheduler/state.h"

/* The inline code passes the address of a record's `run` field. */
static inline filch_detail_record *filch_record_of(void *run) {
  return (filch_detail_record *)((char *)run - offsetof(filch_detail_record, run));
}

/* Finishes a push that met the deque's limit. */
void filch_finish_spawn(filch_member *self, filch_detail_record *record);

/* Runs the task on its owner, and notes that for its sync. */
void filch_run_early(filch_detail_record *record);

/* Finishes a pop. True if the entry is the caller's again; false once its thief has run it. */
bool filch_take_back(void *run);

/* Sync for the library's own records, whose `run` function only thieves call. True if no thief took the entry, so the
 * caller must do the work itself. */
static inline bool filch_sync_or_take_back(filch_detail_record *record) {
  return filch_detail_sync_by(record, filch_take_back);
}

#endif
