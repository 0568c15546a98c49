#ifndef FILCH_GROUPS_INSTRUMENTED_TASK_H
#define FILCH_GROUPS_INSTRUMENTED_TASK_H

#include "runtime/groups/state.h"

typedef struct filch_box filch_box;

/* Null if there is no memory. One that is never queued is simply freed. */
filch_box *filch_box_pack(filch_group_state *group, filch_group_task task, filch_group_cleanup cleanup,
                          const void *args, size_t size, filch_path start);

/* How many bytes make a copy of it. */
size_t filch_box_size(const filch_box *box);

/* A task and a clean-up, whose argument is the box's pointer. Each releases the group's address, and frees the box. */
int filch_box_run(void *queued_args);
void filch_box_skip(void *queued_args);

/* A task and a clean-up, whose argument is a copy of the box. */
int filch_box_run_profiled(void *copy);
void filch_box_skip_profiled(void *copy);

#endif
