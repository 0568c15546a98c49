/* What each contender supplies. These functions are in its adapter.c; the rest is in its adapter.h, as macros and
 * inline functions that cost nothing.
 *
 * For the task kernels:
 *   TASK(type, name, argument types...)  Makes a declared function spawnable.
 *   TASK_RECORD(name)                    The type of one spawn's record.
 *   TASK_SCOPE()                         Comes once in a function, before its first spawn.
 *   SPAWN(name, &record, arguments...)   The arguments may be evaluated later, from copies of the local variables.
 *   WAIT_FOR_SCOPE()                     Comes once, before the first sync. Peers wait here, for all the spawns.
 *   SYNC(name, &record)                  Gives the result. filch waits here, for this one spawn.
 *   FORK_JOIN(...)                       Optional: see fork_join.h.
 *   WANTS_TASKS()                        Whether more parallelism is wanted now.
 *   run_tasks(function, context)         Calls the function in a place where it may spawn.
 *
 * For the loop kernels, and the warm-up; the body takes (begin, end, context):
 *   even_loop(count, body, context)      What the runtime's manual advises when all iterations cost the same.
 *   uneven_loop(count, body, context)    What it advises when their cost is unknown. Neither sets a grain by hand.
 *
 * For the numeric kernels; the body takes an int index and the arguments, which are plain local variables:
 *   LOOP(name, argument types...)                 Makes a declared function a loop's body.
 *   FOR(name, begin, end, arguments...)           Runs that loop.
 *   SUMMAND(name, argument types...)              Makes a declared function that gives a double a sum's body.
 *   ADD_UP(total, name, begin, end, arguments...) Adds its values to the variable.
 *
 * For the group, sort and search kernels, which only some contenders have:
 *   task_group                           A type, used between group_begin(&group) and group_wait(&group).
 *   GROUP_SPAWN(&group, task, value)     The task is given a pointer to a copy of the uint64_t.
 *   sort_keys(keys, count, compare)      Sorts uint64_t keys, and calls the comparator through its pointer.
 *   find_first(count, test, context)     The lowest index at which the test is not 0, or else the count.
 */
#ifndef FILCH_PERF_HOST_CONTENDER_H
#define FILCH_PERF_HOST_CONTENDER_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef int (*key_comparator)(const void *left, const void *right, void *context);
typedef int (*index_test)(size_t index, void *context);
typedef void (*task_root)(void *context);
typedef void (*loop_body)(size_t begin, size_t end, void *context);

/* Called once, before any other use of the runtime. The count includes the caller. */
void adapter_start(uint32_t workers);

/* The count as the runtime itself reports it. */
uint32_t adapter_worker_count(void);

#ifdef __cplusplus
}
#endif

#endif
