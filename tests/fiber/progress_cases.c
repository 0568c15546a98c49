/* Mixed programs that must finish. A stall ends in the test's timeout. */
#include <poll.h>

#include "tests/fiber/abandoned_job.h"
#include "tests/fiber/fixture.h"
#include "tests/fiber/random_program.h"
#include "tests/support/latch.h"
#include "tests/support/threads.h"

static int produce(void *channel) {
  for (int i = 0; i < 100; i++) CHECK(put_one(channel) == 0);
  return (int)filch_channel_close(channel);
}

/* The job holds a mutex across its waits, so nothing else may run on its thread. */
static _Thread_local bool holds_mutex;

static int consume(void *channel) {
  const size_t index = filch_worker_index();
  int count = 0;
  for (holds_mutex = true; get_one(channel) == 0; count++) CHECK(filch_worker_index() == index);
  holds_mutex = false;
  return count;
}

static int produce_beside_mutex(void *channel) { return holds_mutex ? -1 : produce(channel) + holds_mutex; }

CASE(a_blocked_job_never_holds_up_the_fiber_that_feeds_it) {
  const filch_pool_config shapes[] = {{.workers = 2},
                                      {.workers = 8},
                                      {.max_workers = 2},
                                      {.workers = 2, .lazy_start = 1},
                                      {.workers = 2, .pinning = FILCH_PIN_ON}};
  for (size_t i = 0; i < 2 * sizeof shapes / sizeof *shapes; i++) {
    filch_pool *pool = NULL;
    OK(filch_pool_create(&shapes[i / 2], &pool));
    filch_channel *const channel = channel_of(4);
    filch_future *const producer = start(pool, produce_beside_mutex, channel);
    if (i % 2 != 0) AWAIT(workers_rest());
    CHECK(finish(submit(pool, consume, channel)) == 100 && finish(producer) == 0);
    OK(filch_pool_destroy(pool));
    OK(filch_channel_destroy(channel));
  }
}

/* ---- Nested waits ---- */

typedef struct nest {
  filch_pool *pool;
  unsigned kinds; /* From the lowest bit up to the highest that is set: 1 for a fiber, and 0 for a job. */
} nest;

static int descend(void *argument) {
  const nest *const own = argument;
  if (own->kinds == 1) return 0;
  nest inner = {own->pool, own->kinds / 2};
  return 1 + finish(own->kinds % 2 != 0 ? start(own->pool, descend, &inner) : submit(own->pool, descend, &inner));
}

CASE(nested_waits_finish_however_jobs_and_fibers_alternate) {
  enum { DEPTH = 5, PATTERNS = 1 << DEPTH };
  for (size_t workers = 1; workers <= 3; workers++) {
    filch_pool *const pool = pool_of(workers);
    nest nests[PATTERNS];
    filch_future *tops[PATTERNS];
    for (unsigned i = 0; i < PATTERNS; i++) {
      nests[i] = (nest){pool, PATTERNS + i};
      tops[i] = submit(pool, descend, &nests[i]);
    }
    for (size_t i = 0; i < PATTERNS; i++) CHECK(finish(tops[i]) == DEPTH);
    OK(filch_pool_destroy(pool));
  }
}

typedef struct detour {
  filch_pool *pool;
  filch_future *middle;
  latch has_started;
} detour;

static int announce_and_sleep(void *has_started) {
  latch_open(has_started);
  return sleep_forever(NULL);
}

static int await_sleeper_then_job(void *argument) {
  detour *const own = argument;
  filch_future *const sleeper = start(own->pool, announce_and_sleep, &own->has_started);
  CHECK(filch_future_wait(sleeper, NULL) == FILCH_INTERRUPTED);
  filch_future_release(sleeper);
  return finish(submit(own->pool, do_nothing, NULL));
}

static int await_middle(void *argument) {
  detour *const own = argument;
  OK(filch_fiber_start(own->pool, await_sleeper_then_job, own, &own->middle));
  return (int)filch_future_wait(own->middle, NULL);
}

CASE(a_helping_job_follows_a_fiber_that_is_interrupted_and_waits_again) {
  detour own = {pool_of(1), NULL, LATCH_CLOSED};
  filch_future *const top = submit(own.pool, await_middle, &own);
  latch_wait(&own.has_started);
  AWAIT(workers_rest());
  CHECK(filch_future_cancel(own.middle) == FILCH_PENDING && finish(top) == 0 && finish(own.middle) == 0);
  OK(filch_pool_shutdown_now(own.pool));
  OK(filch_pool_destroy(own.pool));
}

/* The waiter and the idle workers race for the job, so this repeats. */
CASE(a_helping_job_leaves_a_fibers_job_to_a_free_worker_and_so_outlives_a_cancel) {
  for (size_t round = 0; round < 200; round++) {
    abandoned_job own = {.pool = pool_of(2 + round % 2), .has_job_begun = LATCH_CLOSED, .is_middle_over = LATCH_CLOSED};
    filch_future *const top = submit(own.pool, await_middle_then_release_job, &own);
    latch_wait(&own.has_job_begun);
    CHECK(filch_future_cancel(own.middle) == FILCH_PENDING && finish(top) == 0 && finish(own.middle) == 0);
    OK(filch_pool_destroy(own.pool));
  }
}

/* ---- A fiber that waits for its own task ---- */

static void await_descriptor(void *ends) { OK(filch_fiber_wait_fd(((int *)ends)[0], POLLIN, FOREVER)); }

static void write_byte(void *ends) { CHECK(write(((int *)ends)[1], "x", 1) == 1); }

static int await_own_task(void *ends) {
  filch_join(await_descriptor, ends, write_byte, ends);
  return 0;
}

CASE(the_last_free_worker_steals_from_a_suspended_fiber) {
  filch_pool *const pool = pool_of(2);
  blockade other;
  block_workers(pool, 1, &other);
  int ends[2];
  CHECK(pipe(ends) == 0 && finish(start(pool, await_own_task, ends)) == 0);
  latch_open(&other.may_end);
  OK(filch_pool_destroy(pool));
  CHECK(close(ends[0]) == 0 && close(ends[1]) == 0);
}

/* ---- Another pool ---- */

static int submit_one(void *pool) { return (int)filch_pool_execute(pool, do_nothing, NULL); }

static int ignore_item(void *item) { return item == NULL; }

static int map_some(void *pool) { return (int)filch_pool_map(pool, ignore_item, (char[8]){0}, 8, 1, NULL, NULL); }

static size_t count_blocked(filch_pool *pool) {
  filch_pool_stats stats;
  OK(filch_pool_snapshot(pool, &stats));
  return stats.blocked;
}

/* Its only worker waits for an item from the gate. */
static filch_pool *full_pool(filch_channel *gate) {
  filch_pool *full = NULL;
  OK(filch_pool_create(&(filch_pool_config){.workers = 1, .queue_capacity = 1}, &full));
  OK(filch_pool_execute(full, get_one, gate));
  CHECK(submit_one(full) == 0);
  return full;
}

typedef struct late_submitter {
  filch_pool *full;
  filch_channel *gates[2];
} late_submitter;

/* The room that the fiber was woken for goes to this job, which then finds the queue full again. */
static int overtake_and_submit(void *argument) {
  const late_submitter *const own = argument;
  CHECK(put_one(own->gates[0]) == 0);
  OK(filch_pool_wait(own->full));
  OK(filch_pool_execute(own->full, get_one, own->gates[1]));
  return submit_one(own->full) + submit_one(own->full);
}

static bool is_full_with_blocked(filch_pool *pool, size_t blocked) {
  filch_pool_stats stats;
  OK(filch_pool_snapshot(pool, &stats));
  return stats.completed == 2 && stats.active == 1 && stats.queued == 1 && stats.blocked == blocked;
}

CASE(a_blocked_submitter_does_not_wait_behind_a_fiber_that_cannot_run) {
  filch_pool *const pool = pool_of(1);
  late_submitter own = {.gates = {channel_of(1), channel_of(1)}};
  own.full = full_pool(own.gates[0]);
  filch_future *const fiber = start(pool, submit_one, own.full);
  AWAIT(count_blocked(own.full) == 1 && workers_rest());
  filch_future *const job = submit(pool, overtake_and_submit, &own);
  AWAIT(is_full_with_blocked(own.full, 2));
  CHECK(put_one(own.gates[1]) == 0 && finish(job) == 0 && finish(fiber) == 0);
  OK(filch_pool_destroy(pool));
  OK(filch_pool_destroy(own.full));
  for (size_t i = 0; i < 2; i++) OK(filch_channel_destroy(own.gates[i]));
}

CASE(a_fiber_suspends_while_another_pool_is_full) {
  filch_pool *const pool = pool_of(1);
  filch_channel *const gate = channel_of(1);
  filch_pool *const full = full_pool(gate);
  filch_future *const cancelled[] = {start(pool, submit_one, full), start(pool, map_some, full)};
  filch_future *const waits[] = {start(pool, submit_one, full), start(pool, map_some, full)};
  let_all_suspend(pool);
  CHECK(count_blocked(full) == 4);
  CHECK(filch_future_cancel(cancelled[0]) == FILCH_PENDING && finish(cancelled[0]) == FILCH_INTERRUPTED);
  CHECK(filch_future_cancel(cancelled[1]) == FILCH_PENDING && finish(cancelled[1]) == FILCH_CANCELLED);
  CHECK(finish(start(pool, put_one, gate)) == 0);
  for (size_t i = 0; i < 2; i++) CHECK(finish(waits[i]) == 0);
  OK(filch_pool_destroy(pool));
  OK(filch_pool_destroy(full));
  OK(filch_channel_destroy(gate));
}

static int open_gate_and_destroy(void *argument) {
  void *const *const pool_and_gate = argument;
  OK(filch_pool_shutdown(pool_and_gate[0]));
  OK(filch_channel_try_put(pool_and_gate[1], &(int){1}));
  for (filch_pool_stats stats = {0}; stats.completed < 2; nap_us(100))
    OK(filch_pool_snapshot(pool_and_gate[0], &stats));
  OK(filch_pool_destroy(pool_and_gate[0]));
  return filch_future_poll(pool_and_gate[2], NULL) != FILCH_PENDING; /* This fiber has held the thread. */
}

CASE(a_fiber_holds_its_thread_while_it_destroys_a_pool_in_which_others_of_its_thread_are_blocked) {
  filch_pool *const pool = pool_of(1);
  filch_channel *const gate = channel_of(1);
  filch_pool *const full = full_pool(gate);
  filch_future *const submitter = start(pool, submit_one, full);
  CHECK(finish(start(pool, open_gate_and_destroy, (void *[]){full, gate, submitter})) == 0);
  CHECK(finish(submitter) == FILCH_SHUT_DOWN);
  OK(filch_pool_destroy(pool));
  OK(filch_channel_destroy(gate));
}

/* ---- A waiter whose thread is held ---- */

typedef struct hold {
  latch has_begun, may_end;
} hold;

static int block_thread(void *argument) {
  hold *const own = argument;
  latch_open(&own->has_begun);
  latch_wait(&own->may_end);
  return 0;
}

/* The first waiters are fibers that cannot run: a fiber holds their thread, or a job holds their only worker. */
static void pass_by_held_waiters(filch_job wait, filch_job release, bool is_held_by_fiber) {
  filch_pool *const held = pool_of(1);
  filch_pool *const other = pool_of(1);
  filch_channel *const channel = channel_of(1);
  if (wait == put_one) CHECK(put_one(channel) == 0);
  filch_future *const stuck[] = {start(held, wait, channel), start(held, wait, channel)};
  hold own = {LATCH_CLOSED, LATCH_CLOSED};
  filch_future *const holder = (is_held_by_fiber ? start : submit)(held, block_thread, &own);
  latch_wait(&own.has_begun);
  filch_future *const able[] = {start(other, wait, channel), start(other, wait, channel)};
  let_all_suspend(other);
  CHECK(release(channel) == 0 && release(channel) == 0 && finish(able[0]) == 0 && finish(able[1]) == 0);
  OK(filch_channel_close(channel));
  latch_open(&own.may_end);
  CHECK(finish(holder) == 0 && finish(stuck[0]) == FILCH_CLOSED && finish(stuck[1]) == FILCH_CLOSED);
  OK(filch_pool_destroy(held));
  OK(filch_pool_destroy(other));
  OK(filch_channel_destroy(channel));
}

CASE(neither_an_item_nor_room_waits_beside_a_waiter_that_could_take_it) {
  for (int is_held_by_fiber = 0; is_held_by_fiber <= 1; is_held_by_fiber++) {
    pass_by_held_waiters(get_one, put_one, is_held_by_fiber);
    pass_by_held_waiters(put_one, get_one, is_held_by_fiber);
  }
}

CASE(random_programs_finish) {
  for (uint64_t seed = 1; seed <= 300; seed++) {
    CHECK(printf("seed %u\r", (unsigned)seed) > 0 && fflush(stdout) == 0);
    run_random_program(seed);
  }
}
