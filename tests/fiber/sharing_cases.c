/* A stolen task waits for a consumer, which needs a producer, while the sync holds the only other place. */
#include "tests/fiber/fixture.h"
#include "tests/support/stealing.h"
#include "tests/support/threads.h"

typedef struct feed {
  filch_pool *pool;
  filch_channel *gate, *items;
  filch_future *producer, *consumer;
  bool are_both_queued;
  latch has_producer_begun, has_consumer_begun, is_waiting, is_shared;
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

typedef struct locked_sync {
  feed feed;
  pthread_mutex_t mutex;
  filch_deadline locked_at;
  filch_future *bystander;
  _Atomic bool is_wait_over;
} locked_sync;

/* To take the mutex during the wait would hang. So it fails instead, unless the test has stalled for the whole delay.
 */
static int take_mutex(void *argument) {
  locked_sync *const own = argument;
  if (!own->is_wait_over) return filch_deadline_after(0) - own->locked_at < 250000000;
  pthread_mutex_lock(&own->mutex);
  return pthread_mutex_unlock(&own->mutex);
}

static void start_bystander_and_await(void *argument) {
  locked_sync *const own = argument;
  own->bystander = start(own->feed.pool, take_mutex, own);
  await_consumer(&own->feed);
  own->is_wait_over = true;
}

static int sync_with_mutex(void *argument) {
  locked_sync *const own = argument;
  pthread_mutex_lock(&own->mutex);
  own->locked_at = filch_deadline_after(0);
  run_on_thief(start_bystander_and_await, own);
  return pthread_mutex_unlock(&own->mutex);
}

CASE(an_unrelated_fiber_gets_a_stolen_tasks_place_only_as_a_last_resort) {
  locked_sync own = {.feed = {.pool = pool_of(2),
                              .items = channel_of(1),
                              .has_consumer_begun = LATCH_CLOSED,
                              .is_waiting = LATCH_CLOSED},
                     .mutex = PTHREAD_MUTEX_INITIALIZER};
  feed *const shared = &own.feed;
  shared->consumer = start(shared->pool, consume, shared);
  latch_wait(&shared->has_consumer_begun);
  filch_future *const parent = start(shared->pool, sync_with_mutex, &own);
  latch_wait(&shared->is_waiting);
  AWAIT(workers_rest());
  CHECK(put_one(shared->items) == 0 && finish(parent) == 0 && finish(own.bystander) == 0);
  OK(filch_pool_destroy(shared->pool));
  OK(filch_channel_destroy(shared->items));
}

static int pass_gate_start_producer_and_consume(void *argument) {
  feed *const own = argument;
  latch_open(&own->has_consumer_begun);
  CHECK(get_one(own->gate) == 0);
  own->producer = start(own->pool, put_one, own->items);
  return get_one(own->items);
}

static int note_run(void *has_run) {
  latch_open(has_run);
  return 0;
}

static void start_witness_and_await(void *argument) {
  feed *const own = argument;
  filch_future_release(start(own->pool, note_run, &own->is_shared));
  await_consumer(own);
}

static int sync_with_witness(void *own) {
  run_on_thief(start_witness_and_await, own);
  return 0;
}

CASE(a_producer_that_is_started_after_the_place_is_shared_begins_there) {
  feed own = {.pool = pool_of(2),
              .gate = channel_of(1),
              .items = channel_of(1),
              .has_consumer_begun = LATCH_CLOSED,
              .is_waiting = LATCH_CLOSED,
              .is_shared = LATCH_CLOSED};
  own.consumer = start(own.pool, pass_gate_start_producer_and_consume, &own);
  latch_wait(&own.has_consumer_begun);
  filch_future *const parent = submit(own.pool, sync_with_witness, &own);
  latch_wait(&own.is_shared);
  AWAIT(workers_rest());
  CHECK(put_one(own.gate) == 0 && finish(parent) == 0 && finish(own.producer) == 0);
  OK(filch_pool_destroy(own.pool));
  OK(filch_channel_destroy(own.gate));
  OK(filch_channel_destroy(own.items));
}

static int get_one_briefly(void *channel) {
  return (int)filch_channel_get(channel, &(int){0}, filch_deadline_after(1000000));
}

static void start_producer_and_poll(void *argument) {
  feed *const own = argument;
  own->producer = start(own->pool, put_one, own->items);
  while (finish(start(own->pool, get_one_briefly, own->items)) != 0) continue;
}

static int sync_with_poller(void *own) {
  run_on_thief(start_producer_and_poll, own);
  return 0;
}

CASE(a_stolen_tasks_short_waits_add_up_until_it_shares_its_place) {
  feed own = {.pool = pool_of(2), .items = channel_of(1)};
  CHECK(finish(submit(own.pool, sync_with_poller, &own)) == 0 && finish(own.producer) == 0);
  OK(filch_pool_destroy(own.pool));
  OK(filch_channel_destroy(own.items));
}
