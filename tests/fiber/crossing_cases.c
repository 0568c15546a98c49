/* Two fibers hold their threads, and each waits for a fiber of the other's thread. */
#include "tests/fiber/fixture.h"
#include "tests/support/stealing.h"
#include "tests/support/threads.h"

typedef struct crossing {
  filch_pool *pool;
  bool is_task_stolen;
  filch_channel *gate;
  pthread_barrier_t *parents, *tasks;
  filch_future *child;
  const struct crossing *other;
} crossing;

static int pass_gate_and_nap(void *gate) { return get_one(gate) + (int)filch_fiber_sleep(1000); }

static void await_others_child(void *argument) {
  const crossing *const own = argument;
  (void)pthread_barrier_wait(own->tasks);
  OK(filch_channel_try_put(own->gate, &(int){1}));
  OK(filch_future_wait(own->other->child, NULL));
}

static int await_as_group_task(void *args) {
  await_others_child(*(void **)args);
  return 0;
}

/* Each starts a child while the other holds its thread, and any thieves are busy. */
static int start_child_and_cross(void *argument) {
  crossing *const own = argument;
  (void)pthread_barrier_wait(own->parents);
  decoy busy;
  const bool is_task_stolen = own->is_task_stolen;
  if (is_task_stolen) send_decoy(&busy);
  for (int turn = 0; turn < 3; turn++, (void)pthread_barrier_wait(own->parents)) {
    if (turn == 1 + (own < own->other)) own->child = start_on_this_thread(own->pool, pass_gate_and_nap, own->gate);
  }
  if (!is_task_stolen) return run_in_group(await_as_group_task, own);
  recall_decoy(&busy);
  run_on_thief(await_others_child, own);
  return 0;
}

static void cross(bool is_task_stolen) {
  filch_pool *const pool = pool_of(is_task_stolen ? 4 : 2);
  pthread_barrier_t barriers[2];
  crossing sides[2];
  filch_future *parents[2];
  for (size_t i = 0; i < 2; i++) {
    CHECK(pthread_barrier_init(&barriers[i], NULL, 2) == 0);
    sides[i] = (crossing){pool, is_task_stolen, channel_of(1), &barriers[0], &barriers[1], NULL, &sides[1 - i]};
  }
  parents[0] = start(pool, start_child_and_cross, &sides[0]);
  AWAIT(workers_rest());
  parents[1] = start(pool, start_child_and_cross, &sides[1]);
  for (size_t i = 0; i < 2; i++) CHECK(finish(parents[i]) == 0);
  for (size_t i = 0; i < 2; i++) CHECK(finish(sides[i].child) == 0);
  OK(filch_pool_destroy(pool));
  for (size_t i = 0; i < 2; i++) OK(filch_channel_destroy(sides[i].gate));
  for (size_t i = 0; i < 2; i++) CHECK(pthread_barrier_destroy(&barriers[i]) == 0);
}

CASE(two_holders_may_each_wait_for_a_fiber_of_the_others_thread) { cross(false); }

CASE(two_syncs_may_each_need_a_fiber_of_the_others_thread) { cross(true); }
