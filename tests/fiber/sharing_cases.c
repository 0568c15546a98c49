/* A stolen task waits for a consumer, which needs a producer, while the sync holds the only other place. */
#include "tests/fiber/fixture.h"
#include "tests/support/stealing.h"
#include "tests/support/threads.h"

typedef struct feed {
  filch_pool *pool;
  filch_channel *gate, *items;
  filch_future *producer, *consumer;
  bool are_both_queued;
  latch has_producer_begun, has_consumer_begun, is_waiting;
} feed;

static int pass_gate_and_produce(void *argument) {
  feed *const own = argument;
  latch_open(&own->has_producer_begun);
  CHECK(get_one(own->gate) == 0);
  return put_one(own->items);
}

static int consume(void *argument) {
  feed *const own = argument;
  latch_open(&own->has_consumer_begun);
  return get_one(own->items);
}

static void await_consumer(void *argument) {
  feed *const own = argument;
  if (own->are_both_queued) {
    own->producer = start(own->pool, pass_gate_and_produce, own);
    own->consumer = start(own->pool, consume, own);
  }
  latch_open(&own->is_waiting);
  CHECK(finish(own->consumer) == 0);
}

static int start_both_and_sync(void *argument) {
  feed *const own = argument;
  if (!own->are_both_queued) {
    own->producer = start(own->pool, pass_gate_and_produce, own);
    own->consumer = start(own->pool, consume, own);
    latch_wait(&own->has_producer_begun);
    latch_wait(&own->has_consumer_begun);
  }
  run_on_thief(await_consumer, own);
  return finish(own->producer);
}

CASE(a_stolen_task_that_waits_for_a_consumer_lends_its_place_to_the_producer) {
  for (unsigned variant = 0; variant < 4; variant++) {
    feed own = {.pool = pool_of(2),
                .gate = channel_of(1),
                .items = channel_of(1),
                .are_both_queued = variant & 1,
                .has_producer_begun = LATCH_CLOSED,
                .has_consumer_begun = LATCH_CLOSED,
                .is_waiting = LATCH_CLOSED};
    filch_future *const parent = (variant & 2 ? start : submit)(own.pool, start_both_and_sync, &own);
    latch_wait(&own.is_waiting);
    AWAIT(workers_rest());
    CHECK(put_one(own.gate) == 0 && finish(parent) == 0);
    OK(filch_pool_destroy(own.pool));
    OK(filch_channel_destroy(own.gate));
    OK(filch_channel_destroy(own.items));
  }
}
