/* Fibers that are started by work which was stolen from a suspended fiber, whose sync then holds its thread. */
#include "tests/fiber/fixture.h"
#include "tests/support/threads.h"

typedef struct descent {
  filch_pool *pool;
  const char *steps; /* What comes next: a stolen spawn, a group's stolen task, a fiber or a job; by first letter. */
  filch_channel *arrived, *gate; /* The last step reports to the nearest spawner, which opens the gate and syncs. */
} descent;

static int descend(void *argument);

static void descend_as_task(void *argument) { CHECK(descend(argument) == 0); }

static int descend_as_group_task(void *args) { return descend(args); }

static void open_gate_on_arrival(void *argument) {
  const descent *const own = argument;
  CHECK(get_one(own->arrived) == 0);
  OK(filch_channel_try_put(own->gate, &(int){1}));
}

static void suspend_and_sync(descent next, bool is_group) {
  next.arrived = channel_of(1);
  next.gate = channel_of(1);
  if (is_group) {
    filch_group group;
    filch_group_init(&group);
    filch_group_spawn(&group, descend_as_group_task, &next, sizeof next);
    open_gate_on_arrival(&next);
    OK(filch_group_wait(&group, NULL));
  } else {
    filch_join(open_gate_on_arrival, &next, descend_as_task, &next);
  }
  OK(filch_channel_destroy(next.arrived));
  OK(filch_channel_destroy(next.gate));
}

static int descend(void *argument) {
  const descent *const own = argument;
  const char step = own->steps[0];
  descent next = *own;
  next.steps++;
  if (step == 'f' || step == 'j') return finish((step == 'f' ? start : submit)(own->pool, descend, &next));
  if (step != '\0') suspend_and_sync(next, step == 'g');
  return own->arrived != NULL ? put_one(own->arrived) + get_one(own->gate) : 0;
}

CASE(a_sync_does_not_hold_up_the_fibers_that_its_stolen_work_starts) {
  const struct {
    size_t workers;
    const char *steps;
  } programs[] = {{2, "fsf"}, {2, "fgf"}, {2, "fsff"}, {3, "fsjf"}, {3, "fsfjf"}, {3, "fsfsf"}, {4, "fgfsfgf"}};
  for (size_t i = 0; i < sizeof programs / sizeof *programs; i++) {
    descent top = {.pool = pool_of(programs[i].workers), .steps = programs[i].steps};
    for (int round = 0; round < 5; round++) CHECK(descend(&top) == 0);
    OK(filch_pool_destroy(top.pool));
  }
}

/* ---- A job of the next tier waits, while every place is lent ---- */

typedef struct nest {
  filch_pool *pool;
  filch_channel *spawners_gate, *leafs_gate, *job_has_begun;
  latch is_job_waiting;
} nest;

static int await_leaf(void *argument) {
  nest *const own = argument;
  filch_future *const leaf = start(own->pool, get_one, own->leafs_gate);
  CHECK(put_one(own->job_has_begun) == 0);
  latch_open(&own->is_job_waiting);
  return finish(leaf);
}

/* The job begins on a worker of its own, before its waiter's helper could take it. */
static int await_job(void *argument) {
  const nest *const own = argument;
  filch_future *const job = submit(own->pool, await_leaf, argument);
  return get_one(own->job_has_begun) + finish(job);
}

static void await_jobs_parent(void *argument) {
  CHECK(finish(start(((nest *)argument)->pool, await_job, argument)) == 0);
}

static void pass_spawners_gate(void *argument) { CHECK(get_one(((nest *)argument)->spawners_gate) == 0); }

static int spawn_and_suspend(void *argument) {
  filch_join(pass_spawners_gate, argument, await_jobs_parent, argument);
  return 0;
}

CASE(a_spawner_does_not_sync_in_the_place_of_a_job_that_its_task_waits_for) {
  nest own = {pool_of(2), channel_of(1), channel_of(1), channel_of(1), LATCH_CLOSED};
  filch_future *const spawner = start(own.pool, spawn_and_suspend, &own);
  latch_wait(&own.is_job_waiting);
  filch_channel *const channels[] = {own.spawners_gate, own.leafs_gate, own.job_has_begun};
  for (size_t i = 0; i < 2; i++) {
    AWAIT(workers_rest());
    CHECK(put_one(channels[i]) == 0);
  }
  CHECK(finish(spawner) == 0);
  OK(filch_pool_destroy(own.pool));
  for (size_t i = 0; i < 3; i++) OK(filch_channel_destroy(channels[i]));
}

/* ---- Generations that do not wait for each other ---- */

typedef struct lineage {
  filch_pool *pool;
  _Atomic int generations_left, threads;
} lineage;

typedef struct birth {
  lineage *all;
  filch_channel *done;
} birth;

static _Thread_local bool is_thread_counted;

static int beget(void *argument);

static void start_next(void *argument) {
  const birth *const own = argument;
  OK(filch_fiber_start(own->all->pool, beget, own->all, NULL));
  CHECK(put_one(own->done) == 0);
}

static void await_theft(void *done) { CHECK(get_one(done) == 0); }

static int beget(void *argument) {
  birth own = {argument, channel_of(1)};
  own.all->threads += !is_thread_counted;
  is_thread_counted = true;
  if (--own.all->generations_left > 0) filch_join(await_theft, own.done, start_next, &own);
  return (int)filch_channel_destroy(own.done);
}

CASE(generations_of_fibers_from_stolen_work_share_a_few_threads) {
  enum { WORKERS = 2, TIERS = WORKERS + 2 };
  lineage all = {.pool = pool_of(WORKERS), .generations_left = 100};
  CHECK(finish(start(all.pool, beget, &all)) == 0);
  OK(filch_pool_wait(all.pool));
  CHECK(all.generations_left == 0 && all.threads <= TIERS * (WORKERS + 1));
  OK(filch_pool_destroy(all.pool));
}
