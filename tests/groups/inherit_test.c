/* A task gets its spawner's context and its group's floating-point mode, whether stolen, queued or run on the spot. */
#include <fenv.h>

#include "tests/groups/fixture.h"

typedef struct expectation {
  tally *tally;
  void *context;
  int rounding;
} expectation;

static void count_if_met(void *context) {
  const expectation *const wanted = context;
  if (filch_context_get() == wanted->context && fegetround() == wanted->rounding) wanted->tally->runs++;
}

static int check_self(void *args) {
  count_if_met(args);
  return 0;
}

static void spawn_checks(void *context) {
  const expectation *const wanted = context;
  for (int i = 0; i < 200; i++) filch_group_spawn(&wanted->tally->group, check_self, wanted, sizeof *wanted);
}

static void spawn_under_three_contexts(void *unused) {
  (void)unused;
  tally counts;
  tally_init(&counts);
  char values[2];
  void *const own = filch_context_get();
  filch_context_run(&values[0], spawn_checks, &(expectation){&counts, &values[0], FE_TONEAREST});
  if (filch_worker_count() > 1) await_runs(&counts, 1);
  filch_context_run(NULL, spawn_checks, &(expectation){&counts, NULL, FE_TONEAREST});
  filch_context_run(&values[1], spawn_checks, &(expectation){&counts, &values[1], FE_TONEAREST});
  spawn_checks(&(expectation){&counts, own, FE_TONEAREST});
  expect_success(&counts, 800);
  cr_assert_eq(filch_context_get(), own);
}

static void check_contexts(void *value) { filch_context_run(value, spawn_under_three_contexts, NULL); }

Test(inherit, a_task_sees_its_spawners_context) { run_on_each_shape(1, check_contexts, &(char){0}); }

static void check_modes(void *unused) {
  (void)unused;
  tally counts;
  fesetround(FE_UPWARD);
  tally_init(&counts);
  fesetround(FE_DOWNWARD);
  for (int i = 0; i < 5; i++) spawn_checks(&(expectation){&counts, NULL, FE_UPWARD});
  expect_success(&counts, 1000);
  cr_assert_eq(fegetround(), FE_DOWNWARD);
  fesetround(FE_TONEAREST);
}

Test(inherit, a_task_runs_in_the_mode_that_held_at_init) { run_on_each_shape(1, check_modes, NULL); }

/* ---- What the waiter's tasks spawn in turn ---- */

typedef struct handover {
  expectation wanted;
  latch is_waiting, was_stolen;
} handover;

static void release_and_await_thief(void *context) {
  latch_open(&((handover *)context)->is_waiting);
  latch_wait(&((handover *)context)->was_stolen);
}

static void check_on_thief(void *context) {
  count_if_met(&((handover *)context)->wanted);
  latch_open(&((handover *)context)->was_stolen);
}

static int spawn_for_thief(void *args) {
  void *const shared = *(void **)args;
  filch_join(release_and_await_thief, shared, check_on_thief, shared);
  return 0;
}

static void add_task(void *shared) {
  filch_group_spawn(&((handover *)shared)->wanted.tally->group, spawn_for_thief, &shared, sizeof shared);
}

static void use_group_in_new_mode(void *context) {
  handover *const shared = context;
  fesetround(shared->wanted.rounding);
  tally_init(shared->wanted.tally);
  filch_context_run(shared->wanted.context, add_task, shared);
  expect_success(shared->wanted.tally, 1);
  fesetround(FE_TONEAREST);
}

/* The other worker steals this first, which keeps it from the group. */
static void stand_by(void *shared) { latch_wait(&((handover *)shared)->is_waiting); }

static void check_inner_spawns(void *value) {
  tally counts;
  handover shared = {{&counts, value, FE_TOWARDZERO}, LATCH_CLOSED, LATCH_CLOSED};
  filch_join(use_group_in_new_mode, &shared, stand_by, &shared);
}

Test(inherit, so_does_the_work_that_is_stolen_from_it) {
  run_on_workers(2, check_inner_spawns, NULL);
  run_on_workers(2, check_inner_spawns, &(char){0});
}
