/* Spawns, loops and groups inside fibers. */
#include "tests/fiber/fixture.h"
#include "tests/support/fib.h"
#include "tests/support/stealing.h"
#include "tests/support/threads.h"

static void nap(void) { OK(filch_fiber_sleep(20000)); }

static void nap_in_body(size_t begin, size_t end, void *total) {
  nap();
  atomic_fetch_add((_Atomic size_t *)total, end - begin);
}

static int nap_in_task(void *total) {
  nap_in_body(0, 1, *(void **)total);
  return 0;
}

static int wait_everywhere(void *unused) {
  filch_task(fib) older;
  filch_task(fib) newer;
  filch_spawn(fib, &older, 15);
  nap();
  filch_spawn(fib, &newer, 12);
  OK(filch_fiber_yield());
  CHECK(filch_sync(fib, &older) == 610 && filch_sync(fib, &newer) == 144);

  _Atomic size_t total = 0;
  filch_parallel_for(0, 8, 1, nap_in_body, (void *)&total);
  filch_group group;
  filch_group_init(&group);
  for (int i = 0; i < 4; i++) filch_group_spawn(&group, nap_in_task, &(void *){(void *)&total}, sizeof(void *));
  nap();
  OK(filch_group_wait(&group, NULL));
  return total != 12 || do_nothing(unused);
}

CASE(a_fiber_may_wait_amid_spawns_loops_and_groups) {
  for (size_t workers = 1; workers <= 4; workers++) {
    filch_pool *const pool = pool_of(workers);
    filch_future *futures[30];
    for (size_t i = 0; i < 30; i++) futures[i] = start(pool, wait_everywhere, NULL);
    for (size_t i = 0; i < 30; i++) CHECK(finish(futures[i]) == 0);
    OK(filch_pool_destroy(pool));
  }
}

/* A second fold into the same accumulator during the nap would be lost. */
static void add_across_a_nap(size_t begin, size_t end, void *sum, void *unused) {
  const size_t before = *(size_t *)sum;
  nap();
  *(size_t *)sum = before + end - begin + (size_t)do_nothing(unused);
}

static void add_sums(void *left, void *right, void *unused) {
  *(size_t *)left += *(const size_t *)right + (size_t)do_nothing(unused);
}

/* The fiber also steals parts of the inner loops, as a joiner of the outer one. */
static void accumulate_inner_loops(size_t begin, size_t end, void *sum, void *unused) {
  for (size_t i = begin; i < end; i++) {
    size_t inner = 0;
    OK(filch_parallel_accumulate(0, i % 2 == 0 ? 2 : 20, 1, &inner, sizeof inner, add_across_a_nap, add_sums, unused));
    *(size_t *)sum += inner;
  }
}

static int accumulate_with_naps(void *unused) {
  size_t sum = 0;
  OK(filch_parallel_accumulate(0, 4, 1, &sum, sizeof sum, accumulate_inner_loops, add_sums, unused));
  return sum != 44;
}

CASE(an_accumulator_stays_with_a_fiber_that_suspends_in_a_fold) {
  for (size_t workers = 1; workers <= 4; workers++) {
    filch_pool *const pool = pool_of(workers);
    filch_future *futures[6];
    for (size_t round = 0; round < 5; round++) {
      for (size_t i = 0; i <= round; i++) futures[i] = start(pool, accumulate_with_naps, NULL);
      for (size_t i = 0; i <= round; i++) CHECK(finish(futures[i]) == 0);
    }
    OK(filch_pool_destroy(pool));
  }
}

static int spawn_and_put(void *channel) { return fib_works() ? put_one(channel) : -1; }

/* The only other worker is held by the stolen task, so the second fiber runs only if this one gives way. */
static int suspend_with_stolen_spawn(void *pool) {
  filch_channel *const channel = channel_of(1);
  decoy busy;
  send_decoy(&busy);
  filch_future *const sender = start(pool, spawn_and_put, channel);
  CHECK(get_one(channel) == 0 && finish(sender) == 0 && fib_works());
  recall_decoy(&busy);
  return (int)filch_channel_destroy(channel);
}

CASE(a_fiber_whose_spawns_are_stolen_frees_its_worker) {
  filch_pool *const pool = pool_of(2);
  CHECK(finish(start(pool, suspend_with_stolen_spawn, pool)) == 0);
  OK(filch_pool_destroy(pool));
}

static int sleep_with_queued_spawn(void *has_spawned) {
  filch_task(fib) queued;
  filch_spawn(fib, &queued, 10);
  latch_open(has_spawned);
  const int status = sleep_forever(NULL);
  CHECK(filch_sync(fib, &queued) == 55);
  return status;
}

CASE(a_fiber_with_a_queued_spawn_suspends_and_can_be_cancelled) {
  filch_pool *const pool = pool_of(1);
  latch has_spawned = LATCH_CLOSED;
  filch_future *const sleeper = start(pool, sleep_with_queued_spawn, &has_spawned);
  latch_wait(&has_spawned);
  CHECK(finish(start(pool, do_nothing, NULL)) == 0);
  CHECK(filch_future_cancel(sleeper) == FILCH_PENDING && finish(sleeper) == FILCH_INTERRUPTED);
  OK(filch_pool_destroy(pool));
}

static void put_as_task(filch_channel *channel) { CHECK(put_one(channel) == 0); }
FILCH_VOID_TASK(put_as_task, filch_channel *);

static int await_own_spawn(void *channel) {
  filch_task(put_as_task) task;
  filch_spawn(put_as_task, &task, channel);
  CHECK(get_one(channel) == 0);
  filch_sync(put_as_task, &task);
  return 0;
}

static int yield_until_own_spawn_ran(void *channel) {
  const uint64_t steals = filch_counters_read(NULL).steals;
  filch_task(put_as_task) task;
  filch_spawn(put_as_task, &task, channel);
  while (filch_channel_get(channel, &(int){0}, 0) != FILCH_OK) OK(filch_fiber_yield());
  filch_sync(put_as_task, &task);
  return filch_counters_read(NULL).steals != steals + 1;
}

CASE(a_suspended_fibers_spawns_are_stolen) {
  filch_pool *const pool = pool_of(2);
  filch_channel *const channel = channel_of(1);
  CHECK(finish(start(pool, await_own_spawn, channel)) == 0);
  CHECK(finish(start(pool, yield_until_own_spawn_ran, channel)) == 0);
  OK(filch_pool_destroy(pool));
  OK(filch_channel_destroy(channel));
}

static void get_as_task(void *channel) { CHECK(get_one(channel) == 0); }

static int get_as_group_task(void *args) { return get_one(*(void **)args); }

static void let_worker_look(void *pool) { let_all_suspend(pool); }

static int suspend_beside_receivers(void *pool) {
  const uint64_t steals = filch_counters_read(NULL).steals;
  filch_channel *const channel = channel_of(1);
  filch_group group;
  filch_group_init(&group);
  filch_group_spawn(&group, get_as_group_task, (const void *)&channel, sizeof(void *));
  let_all_suspend(pool);
  CHECK(finish(start(pool, put_one, channel)) == 0);
  OK(filch_group_wait(&group, NULL));
  filch_task(put_as_task) sender;
  filch_spawn(put_as_task, &sender, channel);
  let_all_suspend(pool);
  CHECK(filch_channel_get(channel, &(int){0}, 0) == FILCH_TIMED_OUT);
  filch_sync(put_as_task, &sender);
  filch_join(let_worker_look, pool, get_as_task, channel);
  OK(filch_channel_destroy(channel));
  return filch_counters_read(NULL).steals != steals;
}

/* A receiver that was stolen would block the only thread. */
CASE(on_one_worker_a_suspended_fibers_spawns_and_group_tasks_wait_for_its_sync) {
  filch_pool *const pool = pool_of(1);
  CHECK(finish(start(pool, suspend_beside_receivers, pool)) == 0);
  OK(filch_pool_destroy(pool));
}

static int spawn_and_get(void *channel) {
  filch_task(fib) task;
  filch_spawn(fib, &task, 10);
  const int status = get_one(channel);
  return filch_sync(fib, &task) == 55 ? status : -1;
}

CASE(more_fibers_than_a_runtime_has_callers_suspend_with_spawns) {
  enum { FIBERS = FILCH_MAX_CALLERS + 100 };
  filch_pool *const pool = pool_of(2);
  filch_channel *const channel = channel_of(1);
  static filch_future *futures[FIBERS];
  for (size_t i = 0; i < FIBERS; i++) futures[i] = start(pool, spawn_and_get, channel);
  for (size_t i = 0; i < FIBERS; i++) OK(filch_fiber_start(pool, put_one, channel, NULL));
  for (size_t i = 0; i < FIBERS; i++) CHECK(finish(futures[i]) == 0);
  OK(filch_pool_destroy(pool));
  OK(filch_channel_destroy(channel));
}

static _Thread_local bool is_in_sync;

static int check_thread_is_not_in_sync(void *has_synced) {
  while (!*(_Atomic bool *)has_synced) {
    CHECK(!is_in_sync);
    OK(filch_fiber_yield());
  }
  return 0;
}

static void outlast_the_joiners_spin(void *unused) { nap_us(2000 + do_nothing(unused)); }

static int sync_with_slow_thief(void *has_synced) {
  const size_t index = filch_worker_index();
  is_in_sync = true;
  run_on_thief(outlast_the_joiners_spin, NULL);
  is_in_sync = false;
  *(_Atomic bool *)has_synced = true;
  return filch_worker_index() != index;
}

CASE(a_sync_holds_its_thread_and_its_worker_index) {
  filch_pool *const pool = pool_of(2);
  _Atomic bool has_synced = false;
  for (int i = 0; i < 8; i++) OK(filch_fiber_start(pool, check_thread_is_not_in_sync, (void *)&has_synced, NULL));
  CHECK(finish(start(pool, sync_with_slow_thief, (void *)&has_synced)) == 0);
  OK(filch_pool_destroy(pool));
}

typedef struct open_group {
  filch_group group;
  filch_channel *results;
  latch is_open, has_spawned;
} open_group;

static int put_from_task(void *channel) { return put_one(*(void **)channel); }

/* During the nap, searches drop this fiber from their list. */
static int await_result_of_group(void *argument) {
  open_group *const own = argument;
  filch_group_init(&own->group);
  OK(filch_fiber_sleep(5000000));
  latch_open(&own->is_open);
  CHECK(get_one(own->results) == 0);
  latch_wait(&own->has_spawned);
  return (int)filch_group_wait(&own->group, NULL);
}

CASE(a_task_added_to_a_suspended_fibers_group_finds_a_worker) {
  filch_pool *const pool = pool_of(2);
  open_group own = {.results = channel_of(1), .is_open = LATCH_CLOSED, .has_spawned = LATCH_CLOSED};
  filch_future *const maker = start(pool, await_result_of_group, &own);
  latch_wait(&own.is_open);
  AWAIT(workers_rest());
  filch_group_spawn(&own.group, put_from_task, (void *)&own.results, sizeof(void *));
  latch_open(&own.has_spawned);
  CHECK(finish(maker) == 0);
  OK(filch_pool_destroy(pool));
  OK(filch_channel_destroy(own.results));
}
