/* A group's task, wrapped with what a tool needs to know about it. Only ThreadSanitizer and profiles cause wrapping.
 *
 * For the sanitizer, the wrapper's address is the key that orders the task after its own spawn, and after no other. For
 * a profile, the wrapper holds the point on the critical path at which the task starts. */
#ifndef FILCH_GROUPS_INSTRUMENTED_TASK_H
#define FILCH_GROUPS_INSTRUMENTED_TASK_H

#include "runtime/groups/state.h"

typedef struct filch_instrumented_task filch_instrumented_task;

/* Copies the arguments. Null if there is no memory. A wrapper that is never queued can simply be passed to free(). */
filch_instrumented_task *filch_instrumented_task_create(filch_group_state *group, filch_group_task task,
                                                        filch_group_cleanup cleanup, const void *args, size_t size,
                                                        filch_path start);

/* In bytes, with the arguments. */
size_t filch_instrumented_task_size(const filch_instrumented_task *instrumented);

/* The task and clean-up to queue for the sanitizer. Their argument is a pointer to the wrapper. Each tells the
 * sanitizer that the task comes before the group's wait, and frees the wrapper. */
int filch_instrumented_task_run(void *queued_args);
void filch_instrumented_task_skip(void *queued_args);

/* The task and clean-up to queue for a profile. Their argument is a copy of the wrapper. */
int filch_instrumented_task_run_profiled(void *copy);
void filch_instrumented_task_skip_profiled(void *copy);

#endif
