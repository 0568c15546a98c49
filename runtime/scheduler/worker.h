/* Workers: their threads, and the seats that those are pinned to. */
#ifndef FILCH_SCHEDULER_WORKER_H
#define FILCH_SCHEDULER_WORKER_H

#include "runtime/scheduler/state.h"

/* Starts a thread on the worker's seat. `main` must call filch_worker_main(). */
filch_status filch_worker_start_thread(filch_member *worker, void (*main)(void *argument), void *argument,
                                       filch_thread **thread);

/* Makes the calling thread this worker, for as long as `loop` runs. */
void filch_worker_main(filch_member *self, filch_function loop, void *context);

/* ---- The workers of an ordinary runtime, which steal until it stops ---- */

filch_status filch_worker_start(filch_member *worker);
void filch_workers_stop(filch_runtime *runtime);

/* After the stop. Does nothing if the worker never started. */
void filch_worker_join(filch_member *worker);

/* The same, but gives up and returns false if the worker is inside a task, which may never end. */
bool filch_worker_join_if_idle(filch_member *worker);

/* ---- Seats ---- */

/* If there is a seat more than workers, leaves the calling thread's vacant. Gives the others to the workers. */
void filch_seat_workers(filch_runtime *runtime);

/* If the calling thread is a caller on a worker's core, moves that worker to the vacant seat. */
void filch_make_room_for_caller(filch_runtime *runtime);

#endif
