/* Workers' threads. */
#ifndef FILCH_LIFECYCLE_WORKER_H
#define FILCH_LIFECYCLE_WORKER_H

#include "runtime/scheduler/state.h"

/* Starts a thread on the worker's seat. `main` must call filch_worker_main(). */
filch_status filch_worker_start_thread(filch_member *worker, void (*main)(void *argument), void *argument,
                                       filch_thread **thread);

/* Makes the calling thread this worker, for as long as `loop` runs. */
void filch_worker_main(filch_member *self, filch_function loop, void *context);

/* ---- The workers of an ordinary runtime, which steal until it stops ---- */

/* For `scheduling`, see filch_thread_request. If the worker has had a thread, that must have been dismissed. */
filch_status filch_worker_start(filch_member *worker, filch_scheduling *scheduling);

/* Returns once the workers will start no more threads. */
void filch_workers_await_start(const filch_runtime *runtime);

/* After that. The present threads finish the tasks that they have, and end. They take no work made after this. */
void filch_workers_dismiss(filch_runtime *runtime);

void filch_workers_stop(filch_runtime *runtime);

/* After the stop. It can leave out the workers that are inside a task, which may never end. Returns whether it joined
 * all. */
bool filch_workers_join(filch_runtime *runtime, bool leaves_busy_ones);

/* For an exit that joins nobody. A process ends only when each of its threads has run once more, so this moves the idle
 * workers that cannot run where they are pinned. It waits for no lock. */
void filch_workers_leave_held_cores(filch_runtime *runtime);

#endif
