/* A fiber's sync holds its thread, while its stolen work waits for other fibers of that thread. */
#include "tests/fiber/fixture.h"
#include "tests/support/stealing.h"
#include "tests/support/threads.h"

typedef struct scene {
  filch_pool *pool;
  void (*steal)(filch_function task, void *argument);
  filch_function task;
  filch_channel *gate, *bystanders_gate;
  filch_future *awaited, *bystander;
  _Atomic bool is_syncing;
  latch is_waiting;
} scene;

static void open_gate(filch_channel *gate) { OK(filch_channel_try_put(gate, &(int){1})); }

static int pass_gate(void *gate) { return get_one(gate) + (int)filch_fiber_yield() + (int)filch_fiber_sleep(1000); }

static int stand_by(void *argument) {
  const scene *const own = argument;
  return get_one(own->bystanders_gate) + own->is_syncing;
}

/* ---- Ways to have a task stolen ---- */

static int run_stolen_group_task(void *args) {
  run_stolen_call(*(void **)args);
  return 0;
}

static void in_group(filch_function task, void *argument) {
  stolen_call call = {task, argument, LATCH_CLOSED};
  filch_group group;
  filch_group_init(&group);
  filch_group_spawn(&group, run_stolen_group_task, (void *)&(void *){&call}, sizeof(void *));
  wait_for_theft(&call);
  OK(filch_group_wait(&group, NULL));
}

static void run_halves(size_t begin, size_t end, void *call) {
  for (size_t i = begin; i < end; i++) (i == 0 ? wait_for_theft : run_stolen_call)(call);
}

static void in_loop(filch_function task, void *argument) {
  filch_parallel_for(0, 2, 1, run_halves, &(stolen_call){task, argument, LATCH_CLOSED});
}

/* ---- Tasks ---- */

static void await_shut_gate(void *argument) {
  scene *const own = argument;
  latch_open(&own->is_waiting);
  OK(filch_future_wait(own->awaited, NULL));
}

static void await_ready_fiber(void *argument) {
  open_gate(((scene *)argument)->gate);
  await_shut_gate(argument);
}

static int await_as_fiber(void *argument) {
  await_ready_fiber(argument);
  return 0;
}

static void await_through_chain(void *argument) {
  CHECK(finish(start(((scene *)argument)->pool, await_as_fiber, argument)) == 0);
}

static void open_gate_as_task(void *argument) { open_gate(((scene *)argument)->gate); }

/* Only the sync can steal the task that opens the gate. */
static void await_beside_spawn(void *argument) { filch_join(await_shut_gate, argument, open_gate_as_task, argument); }

static void give_task_to_sync(void *argument) { run_on_thief(await_ready_fiber, argument); }

static int start_neighbours_and_sync(void *argument) {
  scene *const own = argument;
  decoy busy;
  send_decoy(&busy);
  own->bystander = start_on_this_thread(own->pool, stand_by, own);
  own->awaited = start_on_this_thread(own->pool, pass_gate, own->gate);
  recall_decoy(&busy);
  const size_t index = filch_worker_index();
  own->is_syncing = true;
  open_gate(own->bystanders_gate);
  own->steal(own->task, own);
  own->is_syncing = false;
  CHECK(filch_worker_index() == index);
  return finish(own->awaited) + finish(own->bystander);
}

static void play(void (*steal)(filch_function, void *), filch_function task) {
  scene own = {.pool = pool_of(2),
               .steal = steal,
               .task = task,
               .gate = channel_of(1),
               .bystanders_gate = channel_of(1),
               .is_waiting = LATCH_CLOSED};
  filch_future *const spawner = start(own.pool, start_neighbours_and_sync, &own);
  if (task == await_shut_gate) {
    latch_wait(&own.is_waiting);
    AWAIT(workers_rest());
    open_gate(own.gate);
  }
  CHECK(finish(spawner) == 0);
  OK(filch_pool_destroy(own.pool));
  OK(filch_channel_destroy(own.gate));
  OK(filch_channel_destroy(own.bystanders_gate));
}

CASE(a_sync_runs_the_fiber_that_its_stolen_work_waits_for_and_no_other) {
  const filch_function tasks[] = {await_shut_gate, await_ready_fiber, await_through_chain};
  for (size_t i = 0; i < sizeof tasks / sizeof *tasks; i++) {
    play(run_on_thief, tasks[i]);
    play(in_group, tasks[i]);
    play(in_loop, tasks[i]);
  }
}

CASE(such_a_sync_still_steals) { play(run_on_thief, await_beside_spawn); }

CASE(a_task_that_the_sync_has_stolen_back_is_not_refused) { play(run_on_thief, give_task_to_sync); }

/* ---- A sync in a place that a holder has lent ---- */

typedef struct loan {
  scene common;
  filch_future *borrower;
  filch_channel *borrowers_gate;
  latch has_borrower_begun;
  blockade other;
} loan;

static int borrow_and_sync(void *argument) {
  loan *const own = argument;
  latch_open(&own->has_borrower_begun);
  CHECK(get_one(own->borrowers_gate) == 0);
  latch_open(&own->other.may_end);
  run_on_thief(await_ready_fiber, &own->common);
  return 0;
}

static int await_borrower(void *args) {
  const loan *const own = *(void **)args;
  open_gate(own->borrowers_gate);
  return finish(own->borrower);
}

/* The borrower begins on another thread, and its task waits for a fiber of this one. */
static int lend_to_sync(void *argument) {
  loan *const own = argument;
  own->borrower = start(own->common.pool, borrow_and_sync, own);
  latch_wait(&own->has_borrower_begun);
  block_workers(own->common.pool, 1, &own->other);
  own->common.awaited = start_on_this_thread(own->common.pool, pass_gate, own->common.gate);
  const int error = run_in_group(await_borrower, own);
  return error + finish(own->common.awaited);
}

CASE(a_sync_in_a_lent_place_lets_its_lender_run_the_fiber_that_it_needs) {
  loan own = {.common = {.pool = pool_of(2), .gate = channel_of(1), .is_waiting = LATCH_CLOSED},
              .borrowers_gate = channel_of(1),
              .has_borrower_begun = LATCH_CLOSED};
  CHECK(finish(start(own.common.pool, lend_to_sync, &own)) == 0);
  OK(filch_pool_destroy(own.common.pool));
  OK(filch_channel_destroy(own.common.gate));
  OK(filch_channel_destroy(own.borrowers_gate));
}
