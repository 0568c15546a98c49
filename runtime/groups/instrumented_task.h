#ifndef FILCH_GROUPS_INSTRUMENTED_TASK_H
#define FILCH_GROUPS_INSTRUMENTED_TASK_H

#include "runtime/groups/state.h"

typedef struct filch_instrumented_task filch_instrumented_task;

/* Null if there is no memory. One that is never queued is simply freed. */
filch_instrumented_task *filch_instrumented_task_create(filch_group_state *group, filch_group_task task,
                                                        filch_group_cleanup cleanup, const void *args, size_t size,
                                                        filch_path start);

/* How many bytes make a copy of it. */
size_t filch_instrumented_task_size(const filch_instrumented_task *instrumented);

/* A task and a clean-up, whose argument is the wrapper's pointer. Each releases the group's address, and frees the
 * wrapper. */
int filch_instrumented_task_run(void *queued_args);
void filch_instrumented_task_skip(void *queued_args);

/* A task and a clean-up, whose argument is a copy of the wrapper. */
int filch_instrumented_task_run_profiled(void *copy);
void filch_instrumented_task_skip_profiled(void *copy);

#endif
