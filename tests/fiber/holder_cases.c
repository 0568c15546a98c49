/* Code on a fiber's stack that waits for another fiber, and must hold its thread and its worker index meanwhile. */
#include <pthread.h>

#include "tests/fiber/fixture.h"
#include "tests/support/fib.h"
#include "tests/support/stealing.h"
#include "tests/support/threads.h"

/* ---- A mutex across the wait ---- */

typedef struct scene {
  filch_pool *pool;
  filch_job region;
  filch_channel *gate;
  pthread_mutex_t mutex;
  filch_future *rival;
  latch has_waited;
} scene;

static int pass_gate_and_lock(void *argument) {
  scene *const own = argument;
  CHECK(get_one(own->gate) == 0);
  const int error = pthread_mutex_lock(&own->mutex); /* EDEADLK if this thread holds it. */
  return error != 0 ? error : pthread_mutex_unlock(&own->mutex);
}

static int yield_and_sleep(void *unused) {
  OK(filch_fiber_yield());
  return (int)filch_fiber_sleep(100000) + do_nothing(unused);
}

static int await_fiber_and_job(void *pool) {
  return finish(start(pool, yield_and_sleep, NULL)) + finish(submit(pool, do_nothing, NULL));
}

static int wake_rival_and_await_fiber(void *argument) {
  const scene *const own = argument;
  OK(filch_channel_try_put(own->gate, &(int){1}));
  return finish(start(own->pool, await_fiber_and_job, own->pool));
}

static int wait_as_group_task(void *args) { return wake_rival_and_await_fiber(*(void **)args); }

static int wait_in_group(void *argument) { return run_in_group(wait_as_group_task, argument); }

static int wait_in_caller_run_job(void *argument) {
  const scene *const own = argument;
  OK(filch_pool_execute(own->pool, do_nothing, NULL));
  filch_future *const job = submit(own->pool, wake_rival_and_await_fiber, argument);
  /* The job has ended, but a wait without a deadline might still yield to the rival. */
  const filch_status outcome = filch_future_wait_until(job, 0, NULL);
  filch_future_release(job);
  return (int)outcome;
}

static void wait_as_task(void *argument) {
  CHECK(wake_rival_and_await_fiber(argument) == 0);
  latch_open(&((scene *)argument)->has_waited);
}

static void outlast_wait(void *argument) { latch_wait(&((scene *)argument)->has_waited); }

static void give_task_to_joiner(void *argument) { filch_join(outlast_wait, argument, wait_as_task, argument); }

static int wait_in_stolen_task(void *argument) {
  run_on_thief(give_task_to_joiner, argument);
  return 0;
}

/* Any other worker is kept busy, so the rival shares this thread. */
static void start_rival(scene *own) {
  decoy busy;
  if (filch_worker_count() > 1) send_decoy(&busy);
  own->rival = start_on_this_thread(own->pool, pass_gate_and_lock, own);
  if (filch_worker_count() > 1) recall_decoy(&busy);
}

static int lock_around_region(void *argument) {
  scene *const own = argument;
  start_rival(own);
  const size_t index = filch_worker_index();
  CHECK(pthread_mutex_lock(&own->mutex) == 0);
  CHECK(own->region(own) == 0 && filch_worker_index() == index);
  return pthread_mutex_unlock(&own->mutex);
}

static void hold_mutex_across(filch_job region, const filch_pool_config *config) {
  scene own = {.region = region, .gate = channel_of(1), .has_waited = LATCH_CLOSED};
  pthread_mutexattr_t checked;
  CHECK(pthread_mutexattr_init(&checked) == 0 && pthread_mutexattr_settype(&checked, PTHREAD_MUTEX_ERRORCHECK) == 0);
  CHECK(pthread_mutex_init(&own.mutex, &checked) == 0);
  OK(filch_pool_create(config, &own.pool));
  CHECK(finish(start(own.pool, lock_around_region, &own)) == 0 && finish(own.rival) == 0);
  OK(filch_pool_destroy(own.pool));
  OK(filch_channel_destroy(own.gate));
  CHECK(pthread_mutex_destroy(&own.mutex) == 0 && pthread_mutexattr_destroy(&checked) == 0);
}

CASE(a_mutex_survives_a_groups_task_that_waits_for_a_fiber) {
  hold_mutex_across(wait_in_group, &(filch_pool_config){.workers = 1});
}

CASE(a_mutex_survives_a_caller_run_job_that_waits_for_a_fiber) {
  hold_mutex_across(wait_in_caller_run_job,
                    &(filch_pool_config){.workers = 1, .queue_capacity = 1, .when_full = FILCH_FULL_CALLER_RUNS});
}

CASE(a_mutex_survives_a_stolen_task_that_waits_for_a_fiber) {
  hold_mutex_across(wait_in_stolen_task, &(filch_pool_config){.workers = 2});
}

/* ---- An awaited fiber that is not the first of its thread to wait ---- */

typedef struct line {
  filch_pool *pool;
  filch_channel *channel;
  filch_job wait, release;
  bool is_released_first;
  filch_future *awaited;
  latch is_waiting;
} line;

static int finish_as_fiber(void *future) { return finish(future); }

static int await_last_in_line(void *args) {
  line *const own = *(void **)args;
  if (own->is_released_first) CHECK(own->release(own->channel) == 0);
  latch_open(&own->is_waiting);
  return finish(start(own->pool, finish_as_fiber, own->awaited));
}

static int await_last_in_group(void *argument) { return run_in_group(await_last_in_line, argument); }

static void overtake(line own, bool is_holder_a_fiber) {
  filch_pool *const pool = pool_of(1);
  own.pool = pool;
  own.channel = channel_of(1);
  if (own.wait == put_one) CHECK(put_one(own.channel) == 0);
  filch_future *const first = start(pool, own.wait, own.channel);
  own.awaited = start(pool, own.wait, own.channel);
  let_all_suspend(pool);
  filch_future *const holder = (is_holder_a_fiber ? start : submit)(pool, await_last_in_group, &own);
  latch_wait(&own.is_waiting);
  if (!own.is_released_first) {
    AWAIT(workers_rest());
    CHECK(own.release(own.channel) == 0);
  }
  CHECK(finish(holder) == 0);
  OK(filch_channel_close(own.channel));
  CHECK(finish(first) == FILCH_CLOSED);
  OK(filch_pool_destroy(pool));
  OK(filch_channel_destroy(own.channel));
}

CASE(an_awaited_fiber_overtakes_the_waiters_of_its_thread_that_cannot_run) {
  for (unsigned variant = 0; variant < 8; variant++) {
    overtake((line){.wait = variant & 1 ? put_one : get_one,
                    .release = variant & 1 ? get_one : put_one,
                    .is_released_first = variant & 2,
                    .is_waiting = LATCH_CLOSED},
             variant & 4);
  }
}

/* ---- A fiber that has begun on the waiter's thread ---- */

typedef struct neighbour {
  filch_pool *pool;
  filch_channel *gate;
  filch_future *future;
} neighbour;

static int await_neighbour(void *args) { return (int)filch_future_wait((*(neighbour **)args)->future, NULL); }

static int await_neighbour_in_group(void *argument) { return run_in_group(await_neighbour, argument); }

static int await_neighbour_with_spawn(void *argument) {
  filch_task(fib) queued;
  filch_spawn(fib, &queued, 5);
  const int status = await_neighbour((void *)&argument);
  return filch_sync(fib, &queued) == 5 ? status : -1;
}

static int start_neighbour(void *argument) {
  neighbour *const own = argument;
  own->future = start(own->pool, get_one, own->gate);
  return finish(start(own->pool, yield_and_sleep, NULL));
}

/* A fiber lets its child begin by suspending. A job waits for another fiber, and the pool starts this one too. */
static int await_own_child(void *argument) {
  const neighbour *const own = argument;
  CHECK(start_neighbour(argument) == 0 && filch_channel_try_put(own->gate, &(int){1}) == FILCH_OK);
  const int status = await_neighbour_in_group(argument);
  CHECK(await_neighbour_with_spawn(argument) == 0);
  return status;
}

static int await_neighbour_as_job(void *argument) { return await_neighbour((void *)&argument); }

static int await_own_child_in_inline_job(void *argument) {
  const neighbour *const own = argument;
  CHECK(start_neighbour(argument) == 0);
  OK(filch_pool_execute(own->pool, do_nothing, NULL));
  return finish(submit(own->pool, await_neighbour_as_job, argument));
}

/* The neighbour needs a fiber that the waiter may not run. */
CASE(a_held_wait_for_a_fiber_of_its_thread_is_refused_unless_the_pool_chose_to_begin_it) {
  neighbour own = {.pool = pool_of(1), .gate = channel_of(1)};
  for (int is_fiber = 0; is_fiber <= 1; is_fiber++) {
    filch_future *(*const launch)(filch_pool *, filch_job, void *) = is_fiber ? start : submit;
    CHECK(finish(launch(own.pool, start_neighbour, &own)) == 0);
    CHECK(finish(launch(own.pool, await_neighbour_in_group, &own)) == FILCH_WOULD_DEADLOCK);
    CHECK(finish(submit(own.pool, await_neighbour_with_spawn, &own)) == FILCH_WOULD_DEADLOCK);
    CHECK(finish(start(own.pool, put_one, own.gate)) == 0 && finish(own.future) == 0);
    CHECK(finish(launch(own.pool, await_own_child, &own)) == (is_fiber ? FILCH_WOULD_DEADLOCK : 0));
    CHECK(finish(own.future) == 0);
  }
  OK(filch_pool_destroy(own.pool));
  OK(filch_channel_destroy(own.gate));
}

static int let_child_begin_and_await_it(void *argument) {
  const neighbour *const own = argument;
  CHECK(start_neighbour(argument) == 0 && filch_channel_try_put(own->gate, &(int){1}) == FILCH_OK);
  return await_neighbour_in_group(argument);
}

static int await_such_a_parent(void *argument) {
  return finish(start(((neighbour *)argument)->pool, let_child_begin_and_await_it, argument));
}

static int await_such_a_parent_with_spawn(void *argument) {
  filch_task(fib) queued;
  filch_spawn(fib, &queued, 5);
  const int status = await_such_a_parent(argument);
  return filch_sync(fib, &queued) == 5 ? status : -1;
}

CASE(no_fiber_is_refused_that_began_beside_a_waiting_job_or_a_closed_carrier) {
  neighbour own = {.pool = pool_of(1), .gate = channel_of(1)};
  CHECK(finish(submit(own.pool, await_such_a_parent, &own)) == 0 && finish(own.future) == 0);
  CHECK(finish(start(own.pool, await_such_a_parent_with_spawn, &own)) == 0 && finish(own.future) == 0);
  CHECK(finish(start(own.pool, await_such_a_parent, &own)) == FILCH_WOULD_DEADLOCK && finish(own.future) == 0);
  OK(filch_pool_destroy(own.pool));
  OK(filch_channel_destroy(own.gate));
}

CASE(a_caller_run_job_is_refused_a_child_that_its_fiber_has_let_begin) {
  neighbour own = {.gate = channel_of(1)};
  OK(filch_pool_create(&(filch_pool_config){.workers = 1, .queue_capacity = 1, .when_full = FILCH_FULL_CALLER_RUNS},
                       &own.pool));
  CHECK(finish(start(own.pool, await_own_child_in_inline_job, &own)) == FILCH_WOULD_DEADLOCK);
  CHECK(finish(start(own.pool, put_one, own.gate)) == 0 && finish(own.future) == 0);
  OK(filch_pool_destroy(own.pool));
  OK(filch_channel_destroy(own.gate));
}

/* ---- What a waiter must not let in ---- */

typedef struct sequence {
  filch_pool *pool;
  latch is_queued;
  bool has_first_ended;
} sequence;

static int await_fiber_and_end(void *argument) {
  sequence *const own = argument;
  latch_wait(&own->is_queued);
  own->has_first_ended = finish(start(own->pool, yield_and_sleep, NULL)) == 0;
  return 0;
}

static int check_first_has_ended(void *argument) { return !((const sequence *)argument)->has_first_ended; }

static int await_receiver_before_sender(void *pool) {
  filch_channel *const channel = channel_of(1);
  filch_future *const receiver = start(pool, get_one, channel);
  filch_future *const sender = start(pool, put_one, channel);
  CHECK(finish(receiver) == 0 && finish(sender) == 0);
  return (int)filch_channel_destroy(channel);
}

CASE(the_only_workers_job_starts_its_own_fibers_while_it_waits_but_none_from_outside) {
  sequence own = {.pool = pool_of(1), .is_queued = LATCH_CLOSED};
  OK(filch_pool_execute(own.pool, await_fiber_and_end, &own));
  filch_future *const second = start(own.pool, check_first_has_ended, &own);
  latch_open(&own.is_queued);
  CHECK(finish(second) == 0 && finish(submit(own.pool, await_receiver_before_sender, own.pool)) == 0);
  OK(filch_pool_destroy(own.pool));
}
