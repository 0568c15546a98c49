/* A runner holds one job, from when the job leaves the queue until it has ended. */
#ifndef FILCH_POOL_RUNNER_H
#define FILCH_POOL_RUNNER_H

#include "runtime/pool/list.h"
#include "runtime/pool/priority_ring.h"

/* How jobs have ended. Each worker keeps a tally of its own, and the pool keeps one for all other runners. */
typedef struct filch_tally {
  uint64_t completed, failed, discarded, cancelled;
  uint64_t queue_wait[FILCH_POOL_BUCKETS], run_time[FILCH_POOL_BUCKETS];
} filch_tally;

/* It starts with only its pool set. A worker's runner takes one job after another. */
typedef struct filch_runner {
  filch_entry
      entry;       /* Written under the head lock or the worker's consumer lock. The job is null once it is counted. */
  filch_link link; /* In the pool's list while it is active, unless it is a worker's. Under the head lock. */
  bool is_workers, is_active;
  bool has_awaited_fiber; /* See fiber/helping.c. */
  filch_status outcome;   /* At first FILCH_OK to run the job, or else the reason to drop it. */
  filch_pool *pool;
  /* Set if the job has a worker's place to itself, and so starts with no context and no spawns. The flag is the one
   * that tells submitters that the place is busy. */
  _Atomic bool *is_place_busy;
  int64_t waited_ns, ran_ns;
  struct filch_runner *outer; /* The runner, of any pool, that this code was already inside. */
} filch_runner;

/* ---- Under the head lock ---- */

/* The pool is not idle while it has an active runner. Both calls may be repeated. */
void filch_runner_activate(filch_runner *runner);
void filch_runner_deactivate(filch_runner *runner);

/* Sets the outcome of a job that has just been taken. In a pool that should stop, every job is cancelled. A worker
 * needs no lock for its own runner. */
void filch_runner_set_fate(filch_runner *runner, filch_status fate);

/* Counts the job as ended, if there is one. A worker may hold its consumer lock instead. */
void filch_runner_count(filch_runner *runner, filch_tally *tally);

/* Releases the head lock, and wakes whoever was waiting for the room or the idleness that has come about. */
void filch_pool_unlock_head(filch_pool *pool);

/* ---- Under no lock ---- */

/* Deactivates a worker's runner, whose job has been counted. It takes the head lock only if the pool may be idle. */
void filch_runner_deactivate_unlocked(filch_runner *runner);

/* Runs the job between its hooks, or else its clean-up. Then resolves its future, if it has one. */
void filch_runner_perform(filch_runner *runner);

/* Performs, counts and deactivates. This may be the last touch of the pool. */
void filch_runner_run_to_end(filch_runner *runner);

/* The same for a plain job, from inside other user code. If that code is a fiber, the job's waits still block. */
void filch_runner_run_inline(filch_runner *runner);

/* ---- The running code. These never dereference their argument. ---- */

/* It is on one of the pool's workers, or inside one of its jobs: so the pool's progress may depend on it. */
bool filch_works_for(const filch_pool *pool);

/* The same, or it is inside a callback of a dropped job: so the pool cannot become idle while it waits. */
bool filch_is_inside(const filch_pool *pool);

/* The first job, of any pool, that it is inside; or null. */
filch_runner *filch_outermost_runner(void);

/* It is inside the future's job, or one of that job's callbacks. */
bool filch_is_ending(const filch_future *future);

#endif
