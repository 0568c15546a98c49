/** @file
 * Groups, for fan-out that is not known in advance. Tasks may add more tasks, and groups nest.
 *
 * A task sees the filch_context_get() of its spawner, and runs in the floating-point mode that held at
 * filch_group_init(). With `FILCH_SERIAL` defined, no worker takes a group's tasks.
 */
#ifndef FILCH_GROUP_H
#define FILCH_GROUP_H

#include <filch/detail/check.h>
#include <filch/detail/serial.h>

FILCH_DETAIL_BEGIN_C

/** The caller owns it, and keeps it in place from filch_group_init() until the last wait. */
typedef union filch_group {
  unsigned char filch_bytes[1024]; /**< Private. */
  long double filch_alignment;     /**< Private. */
} filch_group;

/** Is given its own copy of the arguments, aligned to 64 bytes and valid until it returns; or null, if their size is 0.
 * Returns 0, or an error of the user's own, which cancels the group. */
typedef int (*filch_group_task)(void *args);

/** Is called in place of a task that is skipped, to release what its arguments own. */
typedef void (*filch_group_cleanup)(void *args);

/** Makes an empty group in the caller's current runtime. Wait for it before the task, body or callback that made it
 * returns. A forked child must initialise an inherited group again. */
FILCH_DETAIL_API void filch_group_init(filch_group *group);

/** Adds a task, and copies its arguments. Any thread may call it, but unless the call is part of one of the group's
 * tasks, it must return before the wait can end.
 *
 * It cannot fail. When many tasks are queued, or there is no memory, the new one may run on the spot, along with those
 * that it adds: do not hold a lock that they need. If there is no memory to copy arguments of over 4096 bytes, the task
 * is given the original. A null task, or null `args` with a size, cancels the group with FILCH_NULL_ARGUMENT. */
FILCH_DETAIL_API void filch_group_spawn(filch_group *group, filch_group_task task, const void *args, size_t size);

/** The same, and exactly one of `task` and `cleanup` is called before the wait returns. `cleanup` may be null. */
FILCH_DETAIL_API void filch_group_spawn_with_cleanup(filch_group *group, filch_group_task task,
                                                     filch_group_cleanup cleanup, const void *args, size_t size);

/** How a task uses an address. */
typedef enum filch_access_mode {
  FILCH_READS = 1, /**< Readers of an address may run together. */
  FILCH_WRITES = 3 /**< The task may read too, so `FILCH_READS | FILCH_WRITES` is the same. */
} filch_access_mode;

/** One thing that a task uses. */
typedef struct filch_access {
  const void *address;    /**< Only a key, which is never dereferenced. It may be null. */
  filch_access_mode mode; /**< Zero is not a mode. */
} filch_access;

/** Adds a task that starts once every earlier one that conflicts with it has ended. Two conflict if they name the same
 * address and at least one writes. So the result is that of running them in the order of these calls. An address may be
 * named twice, and the array is not kept.
 *
 * Only the thread that initialised the group may call it, and not from inside one of the group's tasks. When many tasks
 * are unfinished, or there is no memory, it runs the group's tasks and waits for them: do not hold a lock that they
 * need. Bad input cancels the group: as filch_group_spawn() does, with FILCH_NULL_ARGUMENT for null `accesses` with a
 * count, or with FILCH_BAD_ACCESS for an unknown mode. */
FILCH_DETAIL_API void filch_group_spawn_after(filch_group *group, filch_group_task task, const void *args, size_t size,
                                              const filch_access *accesses, size_t count);

/** The same, and exactly one of `task` and `cleanup` is called. A clean-up waits for the same tasks as its task. */
FILCH_DETAIL_API void filch_group_spawn_after_with_cleanup(filch_group *group, filch_group_task task,
                                                           filch_group_cleanup cleanup, const void *args, size_t size,
                                                           const filch_access *accesses, size_t count);

/** Skips the tasks that have not started, and any that are added before the wait returns. Those that have started run
 * to their end, and so do the loops and groups inside them. Any thread may call it. */
FILCH_DETAIL_API void filch_group_cancel(filch_group *group);

/** Whether the group has been cancelled, or a task has failed. It is one load, so a long task may ask often. */
FILCH_DETAIL_API bool filch_group_is_cancelled(const filch_group *group);

/** Whether any group around this code has been cancelled, or has had a task fail. A group is around its tasks, and
 * around the spawns, loops and groups that they start, on whichever thread; but not around a pool's jobs or fibers. It
 * costs two loads for each such group. */
FILCH_DETAIL_API bool filch_cancellation_requested(void);

/** Helps with the group's work, and no other, until all its tasks have ended. Returns FILCH_OK, or whichever came
 * first: FILCH_FAILED, with the task's error in `*error`, or FILCH_CANCELLED. `error` may be null, and gets 0 unless a
 * task failed first. Nothing is then left to free, and the group is empty, not cancelled, and ready for more tasks.
 *
 * One thread waits at a time, best the one that made the group, and never one of the group's own tasks. */
FILCH_DETAIL_API filch_status filch_group_wait(filch_group *group, int *error);

#if defined(FILCH_SERIAL) && !defined(FILCH_CHECKED)
#define filch_group_init(...) FILCH_DETAIL_SERIALLY_VOID(filch_group_init(__VA_ARGS__))
#elif defined(FILCH_CHECKED) && !defined(FILCH_DETAIL_LIBRARY)
static inline void filch_detail_checked_group_init(const char *site, filch_group *group) {
  filch_detail_check_group_init(site, group);
#ifdef FILCH_SERIAL
  FILCH_DETAIL_SERIALLY_VOID(filch_group_init(group));
#else
  filch_group_init(group);
#endif
}
#define filch_group_init(group) filch_detail_checked_group_init(FILCH_DETAIL_SITE(group), group)
#define FILCH_DETAIL_CHECKED_SPAWNER(site, group) \
  FILCH_DETAIL_CONVERT(filch_group *, filch_detail_check_spawn_after(site, group))
#define filch_group_spawn_after(group, ...) \
  filch_group_spawn_after(FILCH_DETAIL_CHECKED_SPAWNER(FILCH_DETAIL_SITE(group), group), __VA_ARGS__)
#define filch_group_spawn_after_with_cleanup(group, ...) \
  filch_group_spawn_after_with_cleanup(FILCH_DETAIL_CHECKED_SPAWNER(FILCH_DETAIL_SITE(group), group), __VA_ARGS__)
#endif

FILCH_DETAIL_END_C

#endif
