/* Stolen tasks that depend on a fiber through a channel, on a pool that has no worker to spare. */
#include <poll.h>

#include "tests/fiber/fixture.h"
#include "tests/support/stealing.h"
#include "tests/support/threads.h"

/* ---- One half of a join feeds the other ---- */

typedef struct pair {
  filch_channel *items;
  int descriptor;
  latch is_waiting;
} pair;

static void await_descriptor_and_produce(void *argument) {
  pair *const own = argument;
  latch_open(&own->is_waiting);
  OK(filch_fiber_wait_fd(own->descriptor, POLLIN, FOREVER));
  CHECK(put_one(own->items) == 0);
}

static void take_item(void *argument) { CHECK(get_one(((pair *)argument)->items) == 0); }

static int join_producer_and_consumer(void *argument) {
  filch_join(await_descriptor_and_produce, argument, take_item, argument);
  return 0;
}

static void put_item(void *argument) { CHECK(put_one(((pair *)argument)->items) == 0); }

static void await_descriptor_and_consume(void *argument) {
  pair *const own = argument;
  latch_open(&own->is_waiting);
  OK(filch_fiber_wait_fd(own->descriptor, POLLIN, FOREVER));
  take_item(own);
}

static int join_consumer_and_producer(void *argument) {
  filch_join(await_descriptor_and_consume, argument, put_item, argument);
  return 0;
}

static void feed_pairs(size_t workers, size_t blocked_jobs, size_t pair_count) {
  enum { MOST_PAIRS = 8 };
  filch_pool *const pool = pool_of(workers);
  blockade others;
  block_workers(pool, blocked_jobs, &others);
  int ends[2];
  CHECK(pipe(ends) == 0);
  pair pairs[MOST_PAIRS];
  filch_future *parents[MOST_PAIRS];
  for (size_t i = 0; i < pair_count; i++) {
    pairs[i] = (pair){channel_of(1), ends[0], LATCH_CLOSED};
    parents[i] = start(pool, join_producer_and_consumer, &pairs[i]);
    latch_wait(&pairs[i].is_waiting);
    AWAIT(workers_rest());
  }
  CHECK(write(ends[1], "x", 1) == 1);
  for (size_t i = 0; i < pair_count; i++) CHECK(finish(parents[i]) == 0);
  /* The other way round, the last free worker must steal once the fiber waits at the channel. */
  CHECK(read(ends[0], &(char){0}, 1) == 1);
  pairs[0].is_waiting = (latch)LATCH_CLOSED;
  parents[0] = start(pool, join_consumer_and_producer, &pairs[0]);
  latch_wait(&pairs[0].is_waiting);
  AWAIT(workers_rest());
  CHECK(write(ends[1], "x", 1) == 1 && finish(parents[0]) == 0);
  latch_open(&others.may_end);
  OK(filch_pool_destroy(pool));
  for (size_t i = 0; i < pair_count; i++) OK(filch_channel_destroy(pairs[i].items));
  CHECK(close(ends[0]) == 0 && close(ends[1]) == 0);
}

CASE(the_last_free_worker_leaves_a_suspended_fibers_task_unless_the_fiber_may_need_it) {
  feed_pairs(2, 1, 1);
  feed_pairs(2, 0, 3);
  feed_pairs(4, 1, 5);
}

/* ---- A stolen task waits for a consumer, which needs a producer ---- */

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
