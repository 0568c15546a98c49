/* New fibers keep away from the thread of one that is suspended amid parallel work, or incidentally. */
#include "tests/fiber/fixture.h"
#include "tests/support/fib.h"
#include "tests/support/stealing.h"
#include "tests/support/threads.h"

typedef struct scene {
  filch_pool *pool, *other_pool;
  filch_function suspend; /* Until the newcomer has begun. */
  filch_channel *gate;
  filch_future *newcomer;
  pthread_t thread;
  _Atomic bool has_begun;
  latch other_may_end;
} scene;

static int begin_and_pass_gate(void *argument) {
  scene *const own = argument;
  own->thread = pthread_self();
  own->has_begun = true;
  latch_open(&own->other_may_end);
  return get_one(own->gate);
}

static void plainly(void *argument) {
  while (!((scene *)argument)->has_begun) OK(filch_fiber_yield());
}

static void with_spawn(void *argument) {
  filch_task(fib) queued;
  filch_spawn(fib, &queued, 5);
  plainly(argument);
  CHECK(filch_sync(fib, &queued) == 5);
}

static void with_host_masks(void *argument) { filch_call_with_host_masks(plainly, argument); }

static void in_other_runtime(void *argument) {
  filch_runtime *runtime = NULL;
  OK(filch_runtime_create(&(filch_runtime_config){.workers = 1}, &runtime));
  OK(filch_runtime_run(runtime, plainly, argument));
  OK(filch_runtime_destroy(runtime));
}

static void for_fairness(void *argument) {
  filch_channel *const channel = channel_of(1);
  while (!((scene *)argument)->has_begun) CHECK(put_one(channel) == 0 && get_one(channel) == 0);
  OK(filch_channel_destroy(channel));
}

static int await_newcomer(void *argument) {
  latch_wait(&((scene *)argument)->other_may_end);
  return 0;
}

static void at_full_queue(void *argument) {
  const scene *const own = argument;
  for (int i = 0; i < 3; i++) OK(filch_pool_execute(own->other_pool, await_newcomer, argument));
}

static int await_newcomer_in_task(void *args) { return (int)filch_future_wait((*(scene **)args)->newcomer, NULL); }

static bool shares_thread_with_newcomer(scene *own) {
  own->has_begun = false;
  own->other_may_end = (latch)LATCH_CLOSED;
  own->newcomer = start(own->pool, begin_and_pass_gate, own);
  own->suspend(own);
  OK(filch_channel_try_put(own->gate, &(int){1}));
  const bool is_shared = pthread_equal(own->thread, pthread_self());
  /* Only a fiber that this one has let in itself is refused. */
  const bool is_refused = is_shared && own->suspend == plainly;
  const int status = run_in_group(await_newcomer_in_task, own);
  CHECK(status == (is_refused ? FILCH_WOULD_DEADLOCK : FILCH_OK) && finish(own->newcomer) == 0);
  OK(filch_pool_wait(own->other_pool));
  return is_shared;
}

/* A carrier passes some newcomers on, to spread the load. So this tries several. */
static int shares_thread_with_any_newcomer(void *argument) {
  bool is_shared = false;
  for (int round = 0; round < 4; round++) is_shared |= shares_thread_with_newcomer(argument);
  return is_shared;
}

/* Any other worker is blocked, so the suspended fiber's carrier takes each newcomer from the queue. */
static bool is_thread_shared(filch_function suspend, size_t workers) {
  scene own = {.pool = pool_of(workers), .suspend = suspend, .gate = channel_of(1)};
  OK(filch_pool_create(&(filch_pool_config){.workers = 1, .queue_capacity = 1}, &own.other_pool));
  blockade other;
  block_workers(own.pool, workers - 1, &other);
  const bool is_shared = finish(start(own.pool, shares_thread_with_any_newcomer, &own));
  latch_open(&other.may_end);
  OK(filch_pool_destroy(own.pool));
  OK(filch_pool_destroy(own.other_pool));
  OK(filch_channel_destroy(own.gate));
  return is_shared;
}

static const filch_function closing_ways[] = {with_spawn, with_host_masks, in_other_runtime, for_fairness,
                                              at_full_queue};

CASE(a_new_fiber_keeps_off_the_thread_of_one_that_is_suspended_amid_parallel_work_or_incidentally) {
  CHECK(is_thread_shared(plainly, 2));
  for (size_t i = 0; i < sizeof closing_ways / sizeof *closing_ways; i++) CHECK(!is_thread_shared(closing_ways[i], 2));
}

CASE(on_one_worker_it_begins_there_and_a_groups_task_may_still_wait_for_it) {
  CHECK(is_thread_shared(plainly, 1));
  for (size_t i = 0; i < sizeof closing_ways / sizeof *closing_ways; i++) CHECK(is_thread_shared(closing_ways[i], 1));
}

/* ---- Many at once ---- */

typedef struct crowd {
  filch_channel *gate;
  _Atomic int arrived, threads;
} crowd;

static _Thread_local bool is_thread_counted;

static void arrive_and_pass_gate(void *argument) {
  crowd *const all = argument;
  all->threads += !is_thread_counted;
  is_thread_counted = true;
  all->arrived++;
  CHECK(get_one(all->gate) == FILCH_CLOSED);
}

static int close_carrier(void *argument) {
  filch_call_with_host_masks(arrive_and_pass_gate, argument);
  return 0;
}

CASE(many_fibers_that_close_their_carriers_share_a_few_threads) {
  enum { WORKERS = 2, FIBERS = 200 };
  filch_pool *const pool = pool_of(WORKERS);
  crowd all = {.gate = channel_of(1)};
  for (int i = 0; i < FIBERS; i++) OK(filch_fiber_start(pool, close_carrier, &all, NULL));
  AWAIT(all.arrived == FIBERS);
  OK(filch_channel_close(all.gate));
  OK(filch_pool_destroy(pool));
  CHECK(all.threads > WORKERS && all.threads <= 2 * WORKERS + 1);
  OK(filch_channel_destroy(all.gate));
}
