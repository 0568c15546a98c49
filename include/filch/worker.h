/** @file
 * Who is running this code. Each call speaks of the caller's current runtime, and starts the default one if need be.
 *
 * An index or slot stays the same throughout a task or loop body. While a body waits for an inner loop, its thread
 * runs only that inner loop, so scratch memory survives it. The exception is a call that suspends a fiber: others use
 * the index and slot meanwhile, and the fiber may then have different ones.
 */
#ifndef FILCH_WORKER_H
#define FILCH_WORKER_H

#include <filch/task.h>

FILCH_DETAIL_BEGIN_C

/** The most threads that run one caller's work, the caller included. */
FILCH_DETAIL_API size_t filch_worker_count(void);

/** Below filch_worker_count(), and unique among the threads that run one caller's work. Every outside caller is 0, so
 * it suits scratch memory that belongs to one call. */
FILCH_DETAIL_API size_t filch_worker_index(void);

/** The bound on filch_slot(). It leaves room for FILCH_MAX_CALLERS callers, and never changes. */
FILCH_DETAIL_API size_t filch_slot_count(void);

/** Below filch_slot_count(), and unique among all the threads in the runtime, so it suits scratch memory that callers
 * share. Low slots are used first. */
FILCH_DETAIL_API size_t filch_slot(void);

/** What filch_slot() gives a thread that could not join the default runtime, and so runs its own work serially. */
#define FILCH_NO_SLOT SIZE_MAX

/** A worker may be pinned and blocks most signals, and so would any program or thread that it starts. This calls the
 * function with the process's present CPU mask, and the signal mask that the thread which started the runtime had
 * then. Wrap `system`, `popen`, `posix_spawn` and `pthread_create` in it; the child of a `fork` gets those masks
 * anyway. The application's signal handlers may run on the worker meanwhile. On any other thread it is a plain call,
 * and it never starts a runtime. */
FILCH_DETAIL_API void filch_call_with_host_masks(filch_function function, void *context);

FILCH_DETAIL_END_C

#endif
