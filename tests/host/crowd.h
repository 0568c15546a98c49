/* Jobs or fibers that all run at once, so that a pool needs a thread for each. */
#ifndef FILCH_TESTS_HOST_CROWD_H
#define FILCH_TESTS_HOST_CROWD_H

#include <filch/fiber.h>

#include "tests/host/ways.h"

typedef filch_status (*submitter)(filch_pool *pool, filch_job job, void *argument, filch_future **future);

static inline int attend_as_job(void *all) {
  attend_meeting(all);
  return 0;
}

/* Calls the function, which may be null, on so many threads. It submits and waits on the calling thread. */
static inline void run_crowd(filch_pool *pool, submitter submit, unsigned size, filch_function function,
                             void *context) {
  meeting all = {.function = function, .context = context};
  pthread_barrier_init(&all.all_are_here, NULL, size);
  for (unsigned i = 0; i < size; i++) REQUIRE(submit(pool, attend_as_job, &all, NULL) == FILCH_OK);
  REQUIRE(filch_pool_wait(pool) == FILCH_OK);
  pthread_barrier_destroy(&all.all_are_here);
}

static inline filch_pool *make_pool(filch_pool_config config) {
  filch_pool *pool = NULL;
  REQUIRE(filch_pool_create(&config, &pool) == FILCH_OK);
  return pool;
}

#endif
