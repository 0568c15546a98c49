/* A stolen task waits for a consumer, which needs a producer, while the sync holds the only other place. */
#include "tests/fiber/fixture.h"
#include "tests/support/stealing.h"
#include "tests/support/threads.h"

typedef struct feed {
  filch_pool *pool;
  filch_channel *gate, *items;
  filch_future *producer, *consumer;
  filch_function stolen_task;
  latch has_producer_begun, has_consumer_begun, is_waiting;
} feed;

static feed feed_for(filch_function stolen_task) {
  return (feed){.pool = pool_of(2),
                .gate = channel_of(1),
                .items = channel_of(1),
                .stolen_task = stolen_task,
                .has_producer_begun = LATCH_CLOSED,
                .has_consumer_begun = LATCH_CLOSED,
                .is_waiting = LATCH_CLOSED};
}

static void destroy_feed(feed *own) {
  OK(filch_pool_destroy(own->pool));
  OK(filch_channel_destroy(own->gate));
  OK(filch_channel_destroy(own->items));
}

static void pass_gate(feed *own) {
  latch_open(&own->has_producer_begun);
  CHECK(get_one(own->gate) == 0);
}

static int pass_gate_and_produce(void *argument) {
  feed *const own = argument;
  pass_gate(own);
  return put_one(own->items);
}

static int consume(void *argument) {
  feed *const own = argument;
  latch_open(&own->has_consumer_begun);
  return get_one(own->items);
}

static void begin_both(feed *own, filch_job producer, filch_job consumer) {
  own->producer = start(own->pool, producer, own);
  own->consumer = start(own->pool, consumer, own);
  latch_wait(&own->has_producer_begun);
  latch_wait(&own->has_consumer_begun);
}

static void await_consumer(void *argument) {
  feed *const own = argument;
  latch_open(&own->is_waiting);
  CHECK(finish(own->consumer) == 0);
}

static int sync_stolen_task(void *argument) {
  feed *const own = argument;
  run_on_thief(own->stolen_task, own);
  return 0;
}

static void open_gate_during_wait(feed *own) {
  latch_wait(&own->is_waiting);
  AWAIT(workers_rest());
  CHECK(put_one(own->gate) == 0);
}

/* ---- Fibers that have begun ---- */

static int begin_both_and_sync(void *own) {
  begin_both(own, pass_gate_and_produce, consume);
  return sync_stolen_task(own);
}

CASE(a_stolen_task_that_waits_for_a_consumer_lends_its_place_to_the_producer) {
  for (unsigned is_fiber = 0; is_fiber <= 1; is_fiber++) {
    feed own = feed_for(await_consumer);
    filch_future *const parent = (is_fiber ? start : submit)(own.pool, begin_both_and_sync, &own);
    open_gate_during_wait(&own);
    CHECK(finish(parent) == 0 && finish(own.producer) == 0);
    destroy_feed(&own);
  }
}

typedef struct locked_sync {
  feed feed;
  pthread_mutex_t mutex;
  filch_deadline locked_at;
  _Atomic bool is_wait_over;
} locked_sync;

/* To take the mutex during the wait would hang. So it fails instead, unless the test has stalled for the whole delay.
 */
static int pass_gate_and_take_mutex(void *argument) {
  locked_sync *const own = argument;
  pass_gate(&own->feed);
  if (!own->is_wait_over) return filch_deadline_after(0) - own->locked_at < 250000000;
  pthread_mutex_lock(&own->mutex);
  return pthread_mutex_unlock(&own->mutex);
}

static void wake_bystander_and_await(void *argument) {
  locked_sync *const own = argument;
  CHECK(put_one(own->feed.gate) == 0);
  await_consumer(&own->feed);
  own->is_wait_over = true;
}

static int sync_with_mutex(void *argument) {
  locked_sync *const own = argument;
  pthread_mutex_lock(&own->mutex);
  sync_stolen_task(own);
  return pthread_mutex_unlock(&own->mutex);
}

CASE(an_unrelated_fiber_gets_a_stolen_tasks_place_only_as_a_last_resort) {
  locked_sync own = {.locked_at = filch_deadline_after(0), .mutex = PTHREAD_MUTEX_INITIALIZER};
  own.feed = feed_for(wake_bystander_and_await);
  begin_both(&own.feed, pass_gate_and_take_mutex, consume);
  AWAIT(workers_rest());
  filch_future *const parent = submit(own.feed.pool, sync_with_mutex, &own);
  latch_wait(&own.feed.is_waiting);
  AWAIT(workers_rest());
  CHECK(put_one(own.feed.items) == 0 && finish(parent) == 0 && finish(own.feed.producer) == 0);
  destroy_feed(&own.feed);
}

static int get_one_briefly(void *channel) {
  return (int)filch_channel_get(channel, &(int){0}, filch_deadline_after(1000000));
}

static void wake_producer_and_poll(void *argument) {
  feed *const own = argument;
  CHECK(put_one(own->gate) == 0);
  while (finish(start(own->pool, get_one_briefly, own->items)) != 0) continue;
}

CASE(a_stolen_tasks_short_waits_add_up_until_it_shares_its_place) {
  feed own = feed_for(wake_producer_and_poll);
  own.producer = start(own.pool, pass_gate_and_produce, &own);
  latch_wait(&own.has_producer_begun);
  AWAIT(workers_rest());
  CHECK(finish(submit(own.pool, sync_stolen_task, &own)) == 0 && finish(own.producer) == 0);
  destroy_feed(&own);
}

/* ---- Fibers that are queued ---- */

enum { JOBS_AHEAD = 20 };

typedef struct backlog {
  feed feed;
  filch_priority priority;
  blockade thief;
  _Atomic bool has_producer_begun;
  bool has_overtaken;
} backlog;

static int begin_and_put_one(void *argument) {
  backlog *const own = argument;
  own->has_producer_begun = true;
  return put_one(own->feed.items);
}

static void start_consumer_and_await(void *argument) {
  backlog *const own = argument;
  own->has_overtaken = !own->has_producer_begun;
  CHECK(finish(start(own->feed.pool, get_one, own->feed.items)) == 0);
}

static void free_thief_and_wait_for_theft(void *call) {
  latch_open(&((backlog *)((stolen_call *)call)->context)->thief.may_end);
  wait_for_theft(call);
}

static int queue_producer_behind_jobs_and_sync(void *argument) {
  backlog *const own = argument;
  filch_pool *const pool = own->feed.pool;
  block_workers(pool, 1, &own->thief);
  for (int i = 0; i < JOBS_AHEAD; i++) OK(filch_pool_execute(pool, do_nothing, NULL));
  OK(filch_fiber_start_with(pool, begin_and_put_one, own, &(filch_job_options){.priority = own->priority},
                            &own->feed.producer));
  stolen_call call = {start_consumer_and_await, own, LATCH_CLOSED};
  filch_join(free_thief_and_wait_for_theft, &call, run_stolen_call, &call);
  return 0;
}

/* A worker may empty the queue before it steals, so each variant is repeated until it has not. */
CASE(a_producer_that_the_steal_overtook_begins_in_the_shared_place) {
  for (unsigned variant = 0; variant < 2;) {
    backlog own = {.feed = feed_for(NULL), .priority = variant ? FILCH_PRIORITY_LOW : FILCH_PRIORITY_NORMAL};
    CHECK(finish((variant ? submit : start)(own.feed.pool, queue_producer_behind_jobs_and_sync, &own)) == 0);
    CHECK(finish(own.feed.producer) == 0);
    destroy_feed(&own.feed);
    variant += own.has_overtaken;
  }
}

typedef struct late_start {
  feed feed;
  filch_future *latecomer;
} late_start;

static void do_no_work(void *unused) { (void)unused; }

static void steal_back(void *unused) { run_on_thief(do_no_work, unused); }

static void start_latecomer_and_await(void *argument) {
  late_start *const own = argument;
  own->latecomer = start(own->feed.pool, do_nothing, NULL);
  run_on_thief(steal_back, NULL); /* A nested steal does not count. */
  await_consumer(&own->feed);
}

/* It can run only in the shared place. */
static int cancel_latecomer_and_produce(void *argument) {
  late_start *const own = argument;
  pass_gate(&own->feed);
  OK(filch_fiber_sleep(1000000));
  OK(filch_future_cancel(own->latecomer));
  filch_future_release(own->latecomer);
  return put_one(own->feed.items);
}

CASE(a_fiber_that_is_queued_after_the_steal_waits_for_a_free_worker) {
  late_start own = {.feed = feed_for(start_latecomer_and_await)};
  begin_both(&own.feed, cancel_latecomer_and_produce, consume);
  AWAIT(workers_rest());
  filch_future *const parent = submit(own.feed.pool, sync_stolen_task, &own);
  open_gate_during_wait(&own.feed);
  CHECK(finish(parent) == 0 && finish(own.feed.producer) == 0);
  destroy_feed(&own.feed);
}
