/* The functions behind the scheduler's table of hooks. scheduler/observer.h says what each is for. */
#ifndef FILCH_OBSERVE_HOOKS_H
#define FILCH_OBSERVE_HOOKS_H

#include "runtime/scheduler/observer.h"

bool filch_observe_pause(void);
void filch_observe_resume(void);
void filch_observe_spawn(filch_detail_record *record);
void filch_observe_sync(filch_detail_record *record);
void filch_observe_name_task(uintptr_t function);
void filch_observe_demand(void);
void filch_observe_activity(filch_activity activity);
void filch_observe_wakeup(int64_t woken_at_ns);
void filch_observe_theft(const filch_theft *theft);
void filch_observe_thread_exit(void);
void filch_observe_fork_in_child(void);

/* A loop was cut by time. Unlike filch_observe_demand(), it says nothing of the code around the loop. */
void filch_observe_automatic_grain(void);

#endif
