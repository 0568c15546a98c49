/* Sync for the library's own records, whose runners are meant only for thieves. */
#ifndef FILCH_SCHEDULER_TASK_H
#define FILCH_SCHEDULER_TASK_H

#include <filch/task.h>

/* Finishes a pop. True if the entry is the caller's again; false once its thief has run it. */
bool filch_take_back(void *run);

static inline bool filch_sync_or_take_back(filch_detail_record *record) {
  return filch_detail_sync_by(record, filch_take_back);
}

#endif
