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

filch_status filch_worker_start(filch_member *worker);
void filch_workers_stop(filch_runtime *runtime);

/* Returns once the workers will start no more threads. */
void filch_workers_await_start(const filch_runtime *runtime);

/* After the stop. Does nothing if the worker never started. */
void filch_worker_join(filch_member *worker);

/* The same, but gives up and returns false if the worker is inside a task, which may never end. */
bool filch_worker_join_if_idle(filch_member *worker);

#endif
