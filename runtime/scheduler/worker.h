/* A worker's thread. */
#ifndef FILCH_SCHEDULER_WORKER_H
#define FILCH_SCHEDULER_WORKER_H

#include "runtime/scheduler/member.h"

filch_status filch_worker_start(filch_member *worker);

/* Starts a thread for an unstaffed place, which its waker has counted as a searcher. False if that failed. */
bool filch_worker_staff(filch_member *worker);

/* After filch_stop_searchers. Does nothing if the worker never started. */
void filch_worker_join(filch_member *worker);

/* The same, but gives up and returns false if the worker is inside a task, which may never end. */
bool filch_worker_join_if_idle(filch_member *worker);

#endif
