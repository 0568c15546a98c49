/* Calls that must hold a fiber's thread, and waits that must not lose a job's place. */
#include <poll.h>

#include "tests/fiber/fixture.h"
#include "tests/support/fib.h"
#include "tests/support/stealing.h"
#include "tests/support/threads.h"

/* ---- Calls during which no other fiber of the thread runs ---- */

typedef struct scene {
  filch_pool *pool, *other_pool;
  filch_channel *channel;
  filch_job held_call;
  _Atomic bool has_rival_run;
  latch has_begun, may_end;
} scene;

static int note_run(void *argument) {
  ((scene *)argument)->has_rival_run = true;
  return 0;
}

static int outlast_a_slice(void *unused) {
  nap_us(1000);
  return do_nothing(unused);
}

static int submit_and_start_with_room(void *argument) {
  const scene *const own = argument;
  for (int i = 0; i < 3; i++, nap_us(1000)) {
    OK(filch_pool_execute(own->other_pool, do_nothing, NULL));
    OK(filch_fiber_start(own->pool, do_nothing, NULL, NULL));
  }
  return 0;
}

static int await_and_destroy_pool(void *unused) {
  filch_pool *const pool = pool_of(1);
  OK(filch_pool_execute(pool, outlast_a_slice, unused));
  OK(filch_pool_wait(pool));
  OK(filch_pool_execute(pool, outlast_a_slice, unused));
  return (int)filch_pool_destroy(pool);
}

static int wait_in_every_way(void *args) {
  const scene *const own = *(void **)args;
  OK(filch_fiber_sleep(1000000));
  OK(filch_fiber_yield());
  CHECK(filch_channel_get(own->channel, &(int){0}, filch_deadline_after(1000000)) == FILCH_TIMED_OUT);
  CHECK(filch_fiber_wait_fd(-1, POLLIN, FOREVER) == FILCH_BAD_DESCRIPTOR);
  return finish(submit(own->other_pool, outlast_a_slice, NULL)) + finish(submit(own->pool, do_nothing, NULL));
}

static int await_group(void *argument) { return run_in_group(wait_in_every_way, argument); }

static int call_beside_rival(void *argument) {
  scene *const own = argument;
  OK(filch_fiber_start(own->pool, note_run, own, NULL));
  return own->held_call(own) + own->has_rival_run;
}

CASE(a_submit_with_room_a_pools_wait_and_a_groups_wait_hold_the_thread) {
  const filch_job calls[] = {submit_and_start_with_room, await_and_destroy_pool, await_group};
  for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
    scene own = {.pool = pool_of(1), .other_pool = pool_of(1), .channel = channel_of(1), .held_call = calls[i]};
    CHECK(finish(start(own.pool, call_beside_rival, &own)) == 0);
    OK(filch_pool_destroy(own.pool));
    OK(filch_pool_destroy(own.other_pool));
    OK(filch_channel_destroy(own.channel));
  }
}

static int announce_and_get(void *args) {
  scene *const own = *(void **)args;
  latch_open(&own->has_begun);
  return get_one(own->channel);
}

static int get_in_group(void *argument) { return run_in_group(announce_and_get, argument); }

CASE(a_groups_task_can_be_interrupted_and_overtakes_its_threads_suspended_fibers) {
  for (int is_cancelled = 0; is_cancelled <= 1; is_cancelled++) {
    scene own = {.pool = pool_of(1), .channel = channel_of(1), .has_begun = LATCH_CLOSED};
    filch_future *const older = start(own.pool, get_one, own.channel);
    filch_future *const holder = start(own.pool, get_in_group, &own);
    latch_wait(&own.has_begun);
    AWAIT(workers_rest());
    CHECK(is_cancelled ? filch_future_cancel(holder) == FILCH_PENDING : put_one(own.channel) == 0);
    CHECK(finish(holder) == (is_cancelled ? FILCH_INTERRUPTED : 0));
    CHECK(put_one(own.channel) == 0 && finish(older) == 0);
    OK(filch_pool_destroy(own.pool));
    OK(filch_channel_destroy(own.channel));
  }
}

/* Both workers are taken up by the sync, so the rival runs only if the fiber suspends. */
static void yield_beside_rival(void *argument) {
  scene *const own = argument;
  OK(filch_pool_execute(own->pool, note_run, own));
  OK(filch_fiber_yield());
  OK(filch_fiber_sleep(1000000));
  CHECK(!own->has_rival_run);
  latch_open(&own->may_end);
}

static void await_end(void *argument) { latch_wait(&((scene *)argument)->may_end); }

static void give_task_to_joiner(void *argument) { filch_join(await_end, argument, yield_beside_rival, argument); }

static int steal_during_sync(void *argument) {
  run_on_thief(give_task_to_joiner, argument);
  return 0;
}

CASE(a_task_that_a_fiber_steals_during_a_sync_does_not_suspend_it) {
  scene own = {.pool = pool_of(2), .may_end = LATCH_CLOSED};
  CHECK(finish(start(own.pool, steal_during_sync, &own)) == 0);
  OK(filch_pool_destroy(own.pool));
}

/* ---- A lent place ---- */

typedef struct loan {
  filch_future *awaited;
  size_t lent_index;
  pthread_barrier_t all_are_working;
  latch is_waiting;
} loan;

static int meet(void *argument) {
  (void)pthread_barrier_wait(&((loan *)argument)->all_are_working);
  return 0;
}

static int await_fiber(void *argument) {
  loan *const own = argument;
  own->lent_index = filch_worker_index();
  latch_open(&own->is_waiting);
  return finish(own->awaited);
}

static int get_and_tell_index(void *channel) { return get_one(channel) + (int)filch_worker_index(); }

CASE(no_fiber_runs_in_a_waiting_jobs_place_while_a_worker_is_idle) {
  enum { WORKERS = 3 };
  filch_pool *const pool = pool_of(WORKERS);
  filch_channel *const gates[] = {channel_of(1), channel_of(1)};
  loan own = {.awaited = start(pool, get_one, gates[0]), .is_waiting = LATCH_CLOSED};
  filch_future *const bystander = start(pool, get_and_tell_index, gates[1]);
  CHECK(pthread_barrier_init(&own.all_are_working, NULL, WORKERS + 1) == 0);
  for (int i = 0; i < WORKERS; i++) OK(filch_pool_execute(pool, meet, &own)); /* Takes every place back. */
  (void)meet(&own);
  filch_future *const lender = submit(pool, await_fiber, &own);
  latch_wait(&own.is_waiting);
  AWAIT(workers_rest());
  CHECK(put_one(gates[1]) == 0 && finish(bystander) != (int)own.lent_index);
  CHECK(put_one(gates[0]) == 0 && finish(lender) == 0);
  OK(filch_pool_destroy(pool));
  CHECK(pthread_barrier_destroy(&own.all_are_working) == 0);
  for (size_t i = 0; i < 2; i++) OK(filch_channel_destroy(gates[i]));
}

typedef struct crowded {
  filch_pool *pool;
  filch_channel *gates[2];
  filch_future *awaited;
  _Atomic bool has_bystander_run;
  latch is_waiting;
} crowded;

static int get_and_note_run(void *argument) {
  crowded *const own = argument;
  const int status = get_one(own->gates[1]);
  own->has_bystander_run = true;
  return status;
}

static int await_as_fiber(void *future) { return filch_future_wait(future, NULL) == FILCH_PENDING; }

static int await_beside_bystander(void *args) {
  crowded *const own = *(void **)args;
  latch_open(&own->is_waiting);
  CHECK(finish(start(own->pool, await_as_fiber, own->awaited)) == 0);
  return own->has_bystander_run;
}

static int await_plainly(void *argument) { return await_beside_bystander((void *)&argument); }

static int await_in_group(void *argument) { return run_in_group(await_beside_bystander, argument); }

static int await_with_spawn(void *argument) {
  filch_task(fib) queued;
  filch_spawn(fib, &queued, 10);
  const int has_bystander_run = await_plainly(argument);
  CHECK(filch_sync(fib, &queued) == 55);
  return has_bystander_run;
}

static int await_receiver(void *argument) {
  const crowded *const own = argument;
  filch_future *const receiver = start(own->pool, get_one, own->gates[0]);
  const filch_status status = filch_future_wait(receiver, NULL);
  filch_future_release(receiver);
  return (int)status;
}

/* Every other worker is blocked, so the awaited fibers need the job's place. Returns whether another fiber used it. */
static bool shares_lent_place(filch_job waiter, size_t workers, bool cancels) {
  crowded own = {.pool = pool_of(workers), .gates = {channel_of(1), channel_of(1)}, .is_waiting = LATCH_CLOSED};
  blockade blocker;
  own.awaited = start(own.pool, await_receiver, &own);
  filch_future *const bystander = start(own.pool, get_and_note_run, &own);
  AWAIT(workers_rest());
  block_workers(own.pool, workers - 1, &blocker);
  filch_future *const lender = submit(own.pool, waiter, &own);
  latch_wait(&own.is_waiting);
  CHECK(put_one(own.gates[1]) == 0);
  AWAIT(workers_rest());
  CHECK(cancels ? filch_future_cancel(own.awaited) == FILCH_PENDING : put_one(own.gates[0]) == 0);
  const bool is_shared = finish(lender);
  latch_open(&blocker.may_end);
  CHECK(finish(own.awaited) == (cancels ? FILCH_INTERRUPTED : 0) && finish(bystander) == 0);
  OK(filch_channel_close(own.gates[0]));
  OK(filch_pool_destroy(own.pool));
  for (size_t i = 0; i < 2; i++) OK(filch_channel_destroy(own.gates[i]));
  return is_shared;
}

CASE(a_lent_place_is_for_the_awaited_fibers_unless_every_place_is_lent) {
  for (int cancels = 0; cancels <= 1; cancels++) {
    CHECK(!shares_lent_place(await_plainly, 2, cancels));
    CHECK(shares_lent_place(await_plainly, 1, cancels));
  }
}

CASE(a_job_amid_spawns_or_in_a_group_lends_only_to_the_awaited_fibers) {
  for (int cancels = 0; cancels <= 1; cancels++) {
    CHECK(!shares_lent_place(await_in_group, 1, cancels));
    CHECK(!shares_lent_place(await_with_spawn, 1, cancels));
  }
}
