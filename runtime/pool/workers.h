/* The loop that a pool's workers run, and how they hear of jobs. */
#ifndef FILCH_POOL_WORKERS_H
#define FILCH_POOL_WORKERS_H

#include "runtime/pool/state.h"

/* The argument is the filch_pool_worker. Returns when its thread is to end. */
void filch_pool_worker_loop(void *worker);

/* After a job has been pushed: whether to call the next function, which may start a thread. */
static inline bool filch_pool_must_notify(const filch_pool *pool) {
  return filch_pool_demand(pool) == FILCH_NO_DEMAND ||
         atomic_load_explicit(&pool->places.has_start_failed, memory_order_relaxed);
}

void filch_pool_notify(filch_pool *pool);

/* For a thread that holds a place. If the queue has a demand that no other thread is answering, takes the head lock and
 * returns true. The caller may then take a job, and must end its look. */
bool filch_pool_begin_look(filch_pool *pool);

/* Releases the head lock. The job that the caller took may block, so another worker is notified of any that remain. */
void filch_pool_end_look(filch_pool *pool);

/* Whether any member of the pool's runtime may have tasks to steal. */
bool filch_pool_has_tasks(const filch_pool *pool);

/* When a thread that is idle from now on should try to retire. */
filch_deadline filch_pool_idle_deadline(const filch_pool *pool);

#endif
