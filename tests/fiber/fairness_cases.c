/* Fibers and jobs that compete for one worker. Nothing runs at the same time there, so plain variables will do. */
#include <poll.h>
#include <unistd.h>

#include "tests/fiber/fixture.h"
#include "tests/support/latch.h"

static int hold_worker(void *may_end) {
  latch_wait(may_end);
  return 0;
}

typedef struct crowd {
  long size, started, switches;
  bool may_end;
  long last_job_at, most_between_jobs;
} crowd;

static int yield_until_all_started(void *argument) {
  crowd *const all = argument;
  for (all->started++; all->started < all->size || !all->may_end; all->switches++) OK(filch_fiber_yield());
  return 0;
}

static filch_pool *queue_crowd(crowd *all, latch *may_begin) {
  filch_pool *pool = NULL;
  OK(filch_pool_create(&(filch_pool_config){.workers = 1, .queue_capacity = FILCH_UNBOUNDED}, &pool));
  OK(filch_pool_execute(pool, hold_worker, may_begin));
  for (long i = 0; i < all->size; i++) OK(filch_fiber_start(pool, yield_until_all_started, all, NULL));
  return pool;
}

CASE(starting_fibers_that_yield_takes_a_few_switches_each) {
  crowd all = {.size = 500, .may_end = true};
  latch may_begin = LATCH_CLOSED;
  filch_pool *const pool = queue_crowd(&all, &may_begin);
  latch_open(&may_begin);
  OK(filch_pool_destroy(pool));
  CHECK(all.started == all.size && all.switches < 4 * all.size);
}

static int note_switches(void *argument) {
  crowd *const all = argument;
  const long between = all->switches - all->last_job_at;
  if (all->last_job_at != 0 && between > all->most_between_jobs) all->most_between_jobs = between;
  all->last_job_at = all->switches;
  return 0;
}

static int dismiss_crowd(void *all) { return !(((crowd *)all)->may_end = true); }

CASE(a_queued_job_waits_for_only_a_few_of_the_ready_fibers) {
  crowd all = {.size = 500};
  latch may_begin = LATCH_CLOSED;
  filch_pool *const pool = queue_crowd(&all, &may_begin);
  for (int i = 0; i < 1000; i++) OK(filch_pool_execute(pool, note_switches, &all));
  OK(filch_pool_execute(pool, dismiss_crowd, &all));
  latch_open(&may_begin);
  OK(filch_pool_destroy(pool));
  CHECK(all.most_between_jobs > 0 && all.most_between_jobs < all.size / 5);
}

/* ---- Waits that are always ready ---- */

typedef struct scene {
  filch_pool *pool;
  filch_channel *channel;
  filch_future *ready;
  int pipe_ends[2];
  int kind;
  bool is_rival_a_job, has_rival_run;
} scene;

enum { READY_WAIT_KINDS = 6 };

static void wait_for_what_is_ready(const scene *own) {
  if (own->kind == 0) CHECK(put_one(own->channel) == 0 && filch_channel_get(own->channel, &(int){0}, 0) == FILCH_OK);
  if (own->kind == 1) CHECK(filch_channel_try_put(own->channel, &(int){0}) == FILCH_OK && get_one(own->channel) == 0);
  if (own->kind == 2) OK(filch_fiber_wait_fd(own->pipe_ends[1], POLLOUT, FOREVER));
  if (own->kind == 3) OK(filch_future_wait(own->ready, NULL));
  if (own->kind == 4) OK(filch_fiber_sleep(0));
  if (own->kind == 5) OK(filch_pool_map(own->pool, do_nothing, NULL, 0, 1, NULL, NULL));
}

static int note_run(void *argument) { return !(((scene *)argument)->has_rival_run = true); }

static void queue_rival(scene *own) {
  own->has_rival_run = false;
  OK(own->is_rival_a_job ? filch_pool_execute(own->pool, note_run, own)
                         : filch_fiber_start(own->pool, note_run, own, NULL));
}

static int wait_until_rival_runs(void *argument) {
  scene *const own = argument;
  for (queue_rival(own); !own->has_rival_run;) wait_for_what_is_ready(own);
  return 0;
}

/* The loop lasts for many time slices. */
static int never_wait(void *argument) {
  scene *const own = argument;
  queue_rival(own);
  for (const filch_deadline end = filch_deadline_after(5000000); filch_deadline_after(0) < end;) {
    OK(filch_channel_try_put(own->channel, &(int){0}));
    CHECK(filch_channel_put(own->channel, &(int){0}, 0) == FILCH_TIMED_OUT);
    OK(filch_channel_get(own->channel, &(int){0}, 0));
    CHECK(filch_channel_get(own->channel, &(int){0}, 0) == FILCH_TIMED_OUT);
    OK(filch_fiber_wait_fd(own->pipe_ends[1], POLLOUT, 0));
    OK(filch_future_wait_until(own->ready, 0, NULL));
  }
  return own->has_rival_run;
}

CASE(a_wait_that_is_always_ready_lets_others_run_but_a_deadline_of_zero_does_not) {
  scene own = {.pool = pool_of(1), .channel = channel_of(1)};
  own.ready = submit(own.pool, do_nothing, NULL);
  CHECK(pipe(own.pipe_ends) == 0);
  for (int is_job = 0; is_job <= 1; is_job++) {
    own.is_rival_a_job = is_job;
    for (own.kind = 0; own.kind < READY_WAIT_KINDS; own.kind++) {
      CHECK(finish(start(own.pool, wait_until_rival_runs, &own)) == 0);
    }
    CHECK(finish(start(own.pool, never_wait, &own)) == 0);
    OK(filch_pool_wait(own.pool));
  }
  CHECK(finish(own.ready) == 0 && close(own.pipe_ends[0]) == 0 && close(own.pipe_ends[1]) == 0);
  OK(filch_pool_destroy(own.pool));
  OK(filch_channel_destroy(own.channel));
}

static int check_that_one_yield_is_enough(void *argument) {
  scene *const own = argument;
  for (int i = 0; i < 100; i++) {
    own->is_rival_a_job = i % 3 == 0;
    queue_rival(own);
    OK(filch_fiber_yield());
    CHECK(own->has_rival_run);
  }
  return 0;
}

CASE(one_yield_gives_a_queued_job_or_fiber_its_turn) {
  scene own = {.pool = pool_of(1)};
  CHECK(finish(start(own.pool, check_that_one_yield_is_enough, &own)) == 0);
  OK(filch_pool_destroy(own.pool));
}
