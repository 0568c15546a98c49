/* A job waits for a fiber, which waits for a second job. That one ends only when the first has gone on. */
#ifndef FILCH_TESTS_ABANDONED_JOB_H
#define FILCH_TESTS_ABANDONED_JOB_H

#include <pthread.h>

#include "tests/fiber/fixture.h"
#include "tests/support/latch.h"

typedef struct abandoned_job {
  filch_pool *pool;
  filch_future *middle, *job;
  pthread_t top_thread;
  latch has_job_begun, is_middle_over;
} abandoned_job;

static inline int outlast_middle(void *argument) {
  abandoned_job *const own = argument;
  CHECK(!pthread_equal(own->top_thread, pthread_self()));
  latch_open(&own->has_job_begun);
  latch_wait(&own->is_middle_over);
  return 0;
}

static inline int await_job_until_cancelled(void *argument) {
  abandoned_job *const own = argument;
  own->job = submit(own->pool, outlast_middle, own);
  return filch_future_wait(own->job, NULL) != FILCH_INTERRUPTED;
}

static inline int await_middle_then_release_job(void *argument) {
  abandoned_job *const own = argument;
  own->top_thread = pthread_self();
  OK(filch_fiber_start(own->pool, await_job_until_cancelled, own, &own->middle));
  OK(filch_future_wait(own->middle, NULL));
  latch_open(&own->is_middle_over);
  return finish(own->job);
}

#endif
