/* A runner is a thread's hold on one job, from when that leaves the queue until it has ended. */
#ifndef FILCH_POOL_RUNNER_H
#define FILCH_POOL_RUNNER_H

#include "runtime/pool/state.h"

/* It lives on the thread's stack, and starts with only its pool set. */
typedef struct filch_runner {
  filch_entry entry; /* Written under the head lock while the runner is listed. */
  filch_pool *pool;
  filch_status outcome; /* At first its fate: FILCH_OK to run the job, or else why it is dropped. */
  bool has_blank_scope; /* Its thread is in a scope with no context and no spawns, which a job may use as it is. */
  bool is_fiber;
  int64_t waited_ns, ran_ns;
  struct filch_runner *outer;        /* The runner, of any pool, that this thread was already inside. */
  struct filch_runner *next, **link; /* In the pool's list, under the head lock. `link` is null outside it. */
} filch_runner;

/* Under the head lock. Lists the runner, which has just been given a job, if it is not listed already. */
void filch_runner_activate(filch_runner *runner, filch_status fate);

/* Under no lock. Runs the job or its clean-up, and then all that follows from that. */
void filch_runner_perform(filch_runner *runner);

/* Under the head lock. Counts the job as ended; the runner must be given another or dismissed before the unlock. */
void filch_runner_count(const filch_runner *runner);
void filch_runner_deactivate(filch_runner *runner);

/* Performs, counts and dismisses. This may be the last touch of the pool. */
void filch_runner_run_to_end(filch_runner *runner);

/* The same, from inside other user code, of which the job is no part. */
void filch_runner_run_to_end_here(filch_runner *runner);

/* Releases the head lock, and wakes whoever was waiting for the room or the idleness that has come about. */
void filch_pool_unlock_head(filch_pool *pool);

/* Under the head lock. The successor takes the runner's job and its place in the list. */
void filch_runner_hand_over(filch_runner *runner, filch_runner *successor);

/* ---- The calling thread. None of these follows its pointer. ---- */

void filch_become_worker(const filch_pool *pool);

/* It is one of the pool's workers, or is inside one of its jobs: so the pool's progress may depend on it. */
bool filch_works_for(const filch_pool *pool);

/* The same, or it is inside a callback of a dropped job: so the pool cannot become idle while it waits. */
bool filch_is_inside(const filch_pool *pool);

/* It is inside the future's job, or one of that job's callbacks. */
bool filch_is_ending(const filch_future *future);

#endif
