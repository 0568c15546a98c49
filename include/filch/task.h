/** @file
 * Spawn and sync.
 *
 * A task is an ordinary function. Each spawn is synced once, by the thread that spawned it, before the task, body or
 * callback that spawned it returns. Any order is correct; newest first is fastest.
 *
 * In C++, an exception that leaves a spawned task calls `std::terminate`, on whichever thread the task runs.
 *
 * With `FILCH_SERIAL` defined, spawns are plain calls and loops are plain loops. With `FILCH_CHECKED`, which needs
 * a library that was built with it, a broken rule stops the program and names the task and the line.
 */
#ifndef FILCH_TASK_H
#define FILCH_TASK_H

#include <filch/detail/typed_task.h>

FILCH_DETAIL_BEGIN_C

/** `FILCH_TASK(result type, name, argument types...);` makes a declared function of 0 to 8 arguments spawnable. */
#define FILCH_TASK(type, ...) \
  FILCH_DETAIL_TASK(FILCH_DETAIL_VALUED, FILCH_DETAIL_VALUE(type), FILCH_DETAIL_FIRST(__VA_ARGS__, ~), __VA_ARGS__)

/** `FILCH_VOID_TASK(name, argument types...);` does the same for a function with no result. */
#define FILCH_VOID_TASK(...) FILCH_DETAIL_TASK(FILCH_DETAIL_VOID, void, FILCH_DETAIL_FIRST(__VA_ARGS__, ~), __VA_ARGS__)

/** The type of a task's record. The caller owns it, and keeps it in place from the spawn until the sync. */
#define filch_task(name) FILCH_DETAIL_STORAGE(struct FILCH_DETAIL_PASTE(filch_record_of_, name))

/* The `(void)0,` in these macros keeps the error for a wrong argument short: compilers then omit FILCH_TASK's
 * expansion. */

/** `filch_spawn(name, &record, arguments...)` lets the call run in parallel with what follows. It cannot fail. */
#define filch_spawn(name, ...) \
  ((void)0, FILCH_DETAIL_PASTE(filch_spawn_of_, name))(FILCH_DETAIL_SITE_ARGUMENT(name) true, __VA_ARGS__)

/** Spawns if the condition holds, and otherwise makes a plain call. Sync the record either way. */
#define filch_spawn_if(condition, name, ...) \
  ((void)0, FILCH_DETAIL_PASTE(filch_spawn_of_, name))(FILCH_DETAIL_SITE_ARGUMENT(name)(condition), __VA_ARGS__)

/** Waits for the task and gives its result. Meanwhile the caller runs only that task's work and its own later spawns.
 */
#define filch_sync(name, record) \
  ((void)0, FILCH_DETAIL_PASTE(filch_sync_of_, name))(FILCH_DETAIL_SITE_ARGUMENT(name)(record))

/** Whether more parallelism is wanted now. When it is not, switch to serial code: a threshold that needs no number. */
FILCH_DETAIL_INLINE bool filch_wants_tasks(void) { return FILCH_DETAIL_PARALLEL && filch_detail_has_demand(); }

/** A function that is given its caller's context. */
typedef void (*filch_function)(void *context);

#ifndef FILCH_SERIAL
/** Calls both functions, in parallel if a worker is free, and returns when both have. `first` runs on the caller. */
FILCH_DETAIL_API void filch_join(filch_function first, void *first_context, filch_function second,
                                 void *second_context);
#else
static inline void filch_join(filch_function first, void *first_context, filch_function second, void *second_context) {
  first(first_context);
  second(second_context);
}
#endif

FILCH_DETAIL_END_C

#endif
