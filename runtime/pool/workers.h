/* A pool's workers: the loop that each runs, and the starting and retiring of their threads. */
#ifndef FILCH_POOL_WORKERS_H
#define FILCH_POOL_WORKERS_H

#include <filch/pool.h>

#include "runtime/scheduler/state.h"

typedef struct filch_pool_worker {
  alignas(FILCH_CACHE_LINE) filch_pool *pool; /* Constant, like the next. */
  filch_member *member;
  filch_thread *thread;      /* It may have retired. Under the workers' lock, like the next three. */
  filch_thread *predecessor; /* The retired thread that a starting one must join, before it uses the member. */
  struct filch_pool_worker *next_threadless;
  bool is_threadless;
  _Atomic uint32_t fiber_count;  /* A worker with fibers does not retire. */
  _Atomic bool has_ready_fibers; /* Ends its wait. */
  uint32_t next_watched;         /* The worker's own: whose tasks to look for between two jobs, */
  uint32_t next_home;            /* and whom to compare its fibers with. */
} filch_pool_worker;

typedef struct filch_pool_workers {
  filch_pool_worker *all; /* By worker index. Constant. */
  _Atomic bool is_stopping;
  _Atomic bool has_start_failed; /* Since the last notification of jobs. Only a hint. */
  filch_lock lock;               /* Guards the rest, and is held while a thread is started. */
  filch_pool_worker *threadless; /* Those whose thread has not started, or has retired. */
  _Atomic uint32_t thread_count;
} filch_pool_workers;

/* Makes the pool's runtime, and starts its first threads. On failure nothing is left. */
filch_status filch_pool_workers_start(filch_pool *pool);

/* Joins the threads, and frees the runtime. Every job has ended. */
void filch_pool_workers_stop(filch_pool *pool);

/* After a sequentially consistent write has queued a job: whether to call the next function, which may start a thread.
 */
bool filch_pool_must_notify(const filch_pool *pool);
void filch_pool_notify(filch_pool *pool);

/* Chooses a new fiber's worker: the calling one, or a sleeping one that has fewer fibers. */
filch_pool_worker *filch_pool_choose_home(filch_pool_worker *self);

#endif
