/* Dependent tasks: their order, their errors, and how far their spawner gets ahead. */
#include "tests/groups/fixture.h"
#include "tests/groups/random_dependencies.h"
#include "tests/support/stealing.h"

TestSuite(dependencies, .timeout = 120);

static void check_random_programs(void *unused) {
  (void)unused;
  filch_group group;
  filch_group_init(&group);
  for (uint64_t seed = 0; seed < 12; seed++) {
    cr_assert(matches_serial_order(&group, seed, seed % 4 == 0 ? 6000 : 300), "seed %d", (int)seed);
  }
}

Test(dependencies, random_programs_give_the_serial_result) { run_on_each_shape(1, check_random_programs, NULL); }

static void spawn_on(filch_group *group, filch_group_task task, void *argument, const void *address,
                     filch_access_mode mode) {
  filch_group_spawn_after(group, task, &argument, sizeof argument, &(filch_access){address, mode}, 1);
}

static int meet(void *barrier) {
  pthread_barrier_wait(*(pthread_barrier_t **)barrier);
  return 0;
}

static int await_latch(void *gate) {
  latch_wait(*(latch **)gate);
  return 0;
}

static int open_latch(void *gate) {
  latch_open(*(latch **)gate);
  return 0;
}

static int increment(void *counter) {
  ++**(size_t **)counter;
  return 0;
}

static void check_readers_meet(void *unused) {
  (void)unused;
  pthread_barrier_t readers;
  pthread_barrier_init(&readers, NULL, 3);
  latch are_spawned = LATCH_CLOSED;
  filch_group group;
  filch_group_init(&group);
  spawn_on(&group, await_latch, &are_spawned, NULL, FILCH_WRITES);
  for (int i = 0; i < 3; i++) spawn_on(&group, meet, &readers, NULL, FILCH_READS);
  latch_open(&are_spawned);
  cr_assert_eq(filch_group_wait(&group, NULL), FILCH_OK);
  pthread_barrier_destroy(&readers);
}

Test(dependencies, readers_run_together) { cr_assert_gt(run_on_workers(3, check_readers_meet, NULL).steals, 0); }

/* The two helpers are enough only if no blocked successor takes one. */
static void check_overtaking(void *unused) {
  (void)unused;
  latch has_begun = LATCH_CLOSED;
  latch may_end = LATCH_CLOSED;
  latch is_overtaken = LATCH_CLOSED;
  size_t blocked = 0;
  size_t unblocked = 0;
  filch_group group;
  filch_group_init(&group);
  spawn_on(&group, open_latch, &has_begun, &blocked, FILCH_WRITES);
  spawn_on(&group, await_latch, &may_end, &blocked, FILCH_WRITES);
  latch_wait(&has_begun);
  for (int i = 0; i < 100; i++) spawn_on(&group, increment, &blocked, &blocked, FILCH_WRITES);
  for (int i = 0; i < 1000; i++) spawn_on(&group, increment, &unblocked, &unblocked, FILCH_WRITES);
  spawn_on(&group, open_latch, &is_overtaken, &unblocked, FILCH_READS);
  latch_wait(&is_overtaken);
  cr_assert(blocked == 0 && unblocked == 1000);
  latch_open(&may_end);
  cr_assert_eq(filch_group_wait(&group, NULL), FILCH_OK);
  cr_assert_eq(blocked, 100);
}

Test(dependencies, a_waiting_task_holds_no_thread) { run_on_workers(3, check_overtaking, NULL); }

typedef struct held_head {
  latch has_begun;
  atomic_size_t spawned;
  size_t spawned_at_most;
} held_head;

/* In a runtime of two workers, a sleeper can only be the spawner. */
static int hold_until_spawner_sleeps(void *args) {
  held_head *const head = *(held_head **)args;
  latch_open(&head->has_begun);
  while (count_sleepers(NULL) == 0) sched_yield();
  head->spawned_at_most = head->spawned;
  return 0;
}

static void check_sleeping_spawner(void *unused) {
  (void)unused;
  held_head head = {.has_begun = LATCH_CLOSED};
  size_t count = 0;
  filch_group group;
  filch_group_init(&group);
  spawn_on(&group, hold_until_spawner_sleeps, &head, &count, FILCH_WRITES);
  latch_wait(&head.has_begun);
  for (; head.spawned < 20000; head.spawned++) spawn_on(&group, increment, &count, &count, FILCH_WRITES);
  cr_assert_eq(filch_group_wait(&group, NULL), FILCH_OK);
  cr_assert_eq(count, 20000);
  cr_assert_lt(head.spawned_at_most, 20000);
}

Test(dependencies, a_spawner_that_is_far_ahead_sleeps_and_is_woken) { run_on_workers(2, check_sleeping_spawner, NULL); }

static void spawn_long_chain(void *group) {
  size_t count = 0;
  latch has_ended = LATCH_CLOSED;
  for (int i = 0; i < 100000; i++) spawn_on(group, increment, &count, &count, FILCH_WRITES);
  cr_assert_eq(filch_group_wait(group, NULL), FILCH_OK);
  cr_assert_eq(count, 100000);
  spawn_on(group, open_latch, &has_ended, &count, FILCH_READS);
  cr_assert_eq(filch_group_wait(group, NULL), FILCH_OK);
  cr_assert(has_ended.is_open);
}

static void check_spawning_from_another_runtime(void *unused) {
  (void)unused;
  filch_group group;
  filch_group_init(&group);
  run_on_workers(1, spawn_long_chain, &group);
}

Test(dependencies, the_spawner_may_be_in_another_runtime) {
  run_on_workers(3, check_spawning_from_another_runtime, NULL);
}

/* ---- Errors ---- */

typedef struct step {
  size_t *ended; /* Plain memory: the steps are ordered, and so are their clean-ups. */
  size_t *runs;
  size_t number, failing;
} step;

static void end_step(void *args) {
  const step *const self = args;
  if (*self->ended == self->number) ++*self->ended;
}

static int run_step(void *args) {
  const step *const self = args;
  end_step(args);
  ++*self->runs;
  return self->number == self->failing ? 9 : 0;
}

static void check_failure(void *unused) {
  (void)unused;
  size_t ended = 0;
  size_t runs = 0;
  filch_group group;
  filch_group_init(&group);
  for (size_t i = 0; i < 5000; i++) {
    filch_group_spawn_after_with_cleanup(&group, run_step, end_step, &(step){&ended, &runs, i, 100}, sizeof(step),
                                         &(filch_access){&ended, FILCH_WRITES}, 1);
  }
  int error = 0;
  cr_assert_eq(filch_group_wait(&group, &error), FILCH_FAILED);
  cr_assert(error == 9 && runs == 101 && ended == 5000);
}

Test(dependencies, nothing_runs_after_a_failure_and_clean_ups_keep_the_order) {
  run_on_each_shape(1, check_failure, NULL);
}

static void expect_refusal(filch_group_task task, const filch_access *accesses, size_t count, filch_status status) {
  size_t ended = 0;
  size_t runs = 0;
  filch_group group;
  filch_group_init(&group);
  filch_group_spawn_after_with_cleanup(&group, task, end_step, &(step){&ended, &runs, 0, 1}, sizeof(step), accesses,
                                       count);
  cr_assert_eq(filch_group_wait(&group, NULL), status);
  cr_assert(ended == 1 && runs == (status == FILCH_OK));
}

Test(dependencies, bad_input_cancels_the_group_and_the_clean_up_is_called) {
  expect_refusal(run_step, NULL, 0, FILCH_OK);
  expect_refusal(run_step, &(filch_access){(void *)-1, FILCH_READS | FILCH_WRITES}, 1, FILCH_OK);
  expect_refusal(run_step, NULL, 1, FILCH_NULL_ARGUMENT);
  expect_refusal(NULL, NULL, 0, FILCH_NULL_ARGUMENT);
  expect_refusal(run_step, (filch_access[2]){{NULL, FILCH_READS}}, 2, FILCH_BAD_ACCESS);
  expect_refusal(run_step, &(filch_access){NULL, (filch_access_mode)2}, 1, FILCH_BAD_ACCESS);
  filch_group group;
  filch_group_init(&group);
  filch_group_spawn_after(&group, run_step, NULL, 8, NULL, 0);
  cr_assert_eq(filch_group_wait(&group, NULL), FILCH_NULL_ARGUMENT);
}

static latch writer_began = LATCH_CLOSED, writer_may_end = LATCH_CLOSED;
static bool has_writer_ended, was_cleaned_up_in_turn;

static int write_slowly(void *unused) {
  (void)unused;
  latch_open(&writer_began);
  latch_wait(&writer_may_end);
  has_writer_ended = true;
  return 0;
}

static void note_turn(void *unused) {
  (void)unused;
  was_cleaned_up_in_turn = has_writer_ended;
}

static void refuse_behind_a_writer(void *unused) {
  filch_group group;
  filch_group_init(&group);
  filch_group_spawn_after(&group, write_slowly, unused, 0, &(filch_access){&group, FILCH_WRITES}, 1);
  latch_wait(&writer_began);
  filch_group_spawn_after_with_cleanup(&group, write_slowly, note_turn, NULL, 0, &(filch_access){.address = &group}, 1);
  latch_open(&writer_may_end);
  cr_assert_eq(filch_group_wait(&group, NULL), FILCH_BAD_ACCESS);
  cr_assert(was_cleaned_up_in_turn);
}

Test(dependencies, the_clean_up_of_a_refused_task_waits_its_turn) { run_on_workers(2, refuse_behind_a_writer, NULL); }

/* ---- Contexts ---- */

typedef struct context_chain {
  filch_group group;
  size_t matches;
} context_chain;

typedef struct context_link {
  context_chain *chain;
  void *context;
} context_link;

static int match_context(void *args) {
  const context_link *const link = args;
  link->chain->matches += filch_context_get() == link->context;
  return 0;
}

static void spawn_link(void *chain) {
  filch_group_spawn_after(&((context_chain *)chain)->group, match_context, &(context_link){chain, filch_context_get()},
                          sizeof(context_link), &(filch_access){chain, FILCH_WRITES}, 1);
}

static void check_contexts(void *unused) {
  (void)unused;
  char values[3];
  context_chain chain = {.matches = 0};
  filch_group_init(&chain.group);
  for (size_t i = 0; i < 90; i++) filch_context_run(&values[i % 3], spawn_link, &chain);
  cr_assert_eq(filch_group_wait(&chain.group, NULL), FILCH_OK);
  cr_assert_eq(chain.matches, 90);
}

Test(dependencies, a_task_sees_its_own_spawners_context) { run_on_each_shape(1, check_contexts, NULL); }
