/* A carrier that is held at a race point. */
#include "tests/fiber/fixture.h"
#include "tests/fiber/trap.h"

typedef struct scene {
  filch_pool *pool;
  filch_channel *channel;
  latch has_job_begun, may_jobs_end;
} scene;

static int block_worker(void *argument) {
  scene *const own = argument;
  latch_open(&own->has_job_begun);
  latch_wait(&own->may_jobs_end);
  return 0;
}

/* The first job takes the other worker, so the second wants this fiber's place, and would keep it. */
static int get_while_place_is_wanted(void *argument) {
  scene *const own = argument;
  OK(filch_pool_execute(own->pool, block_worker, own));
  latch_wait(&own->has_job_begun);
  OK(filch_pool_execute(own->pool, block_worker, own));
  for (const filch_deadline turn_end = filch_deadline_after(1000000); filch_deadline_after(0) < turn_end;) continue;
  trap = "carrier: polling";
  return get_one(own->channel);
}

CASE(a_polling_carrier_runs_the_fiber_that_it_is_given_before_it_gives_way) {
  reset_trap();
  scene own = {pool_of(2), channel_of(1), LATCH_CLOSED, LATCH_CLOSED};
  filch_future *const receiver = start(own.pool, get_while_place_is_wanted, &own);
  latch_wait(&is_trapped);
  CHECK(put_one(own.channel) == 0);
  latch_open(&is_released);
  CHECK(finish(receiver) == 0);
  latch_open(&own.may_jobs_end);
  OK(filch_pool_destroy(own.pool));
  OK(filch_channel_destroy(own.channel));
}
