/* What a thread pool's adapter supplies instead of tasks and loops. Its worker count leaves the caller out. */
#ifndef FILCH_PERF_HOST_POOL_CONTENDER_H
#define FILCH_PERF_HOST_POOL_CONTENDER_H

#include <semaphore.h>

#include "perf/host/contender.h"

/* A job is one pointer, since that is all that some pools carry. It may be submitted many times at once. */
typedef struct pool_job {
  void (*run)(struct pool_job *job);
} pool_job;

/* While the pool is idle. A pool whose queue has no bound ignores it. Without this call, the queue is the default. */
void pool_set_capacity(size_t capacity);

/* From any thread. */
void pool_submit(pool_job *job);

typedef struct loop_job {
  pool_job job;
  loop_body body;
  void *context;
} loop_job;

static sem_t loop_jobs_ended;

static inline void run_loop_job(pool_job *job) {
  const loop_job *const self = (loop_job *)job;
  self->body(0, 1, self->context);
  sem_post(&loop_jobs_ended);
}

/* Serves only the warm-up, whose iterations are all alike. */
static inline void uneven_loop(size_t count, loop_body body, void *context) {
  loop_job each = {{run_loop_job}, body, context};
  sem_init(&loop_jobs_ended, 0, 0);
  for (size_t i = 0; i < count; i++) pool_submit(&each.job);
  for (size_t ended = 0; ended < count;) ended += sem_wait(&loop_jobs_ended) == 0;
}

#endif
