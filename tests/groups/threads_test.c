/* Who runs a group's tasks, and who may add them and wait. */
#include <sys/wait.h>
#include <unistd.h>

#include "tests/groups/fixture.h"

static int spawn_and_block(void *args) {
  const node *const self = args;
  const size_t runs = self->tally->runs;
  spawn_leaves(self->tally, self->remaining);
  await_runs(self->tally, runs + self->remaining);
  return 0;
}

static void check_blocked_spawner(void *unused) {
  (void)unused;
  static const size_t lengths[] = {1, 2, 3, 100, FULL_QUEUE, 5000};
  for (size_t i = 0; i < 10 * sizeof lengths / sizeof *lengths; i++) {
    const size_t length = lengths[i / 10];
    tally counts;
    tally_init(&counts);
    (void)spawn_and_block(&(node){&counts, length});
    spawn_node(&counts, spawn_and_block, length);
    expect_success(&counts, 2 * length);
  }
}

Test(threads, every_task_can_be_stolen_while_its_spawner_blocks) { run_on_each_shape(2, check_blocked_spawner, NULL); }

static int meet_the_others(void *args) {
  (void)count_run(args);
  await_runs(((const node *)args)->tally, ((const node *)args)->remaining);
  return 0;
}

static void check_all_workers_come(void *unused) {
  (void)unused;
  const size_t workers = filch_worker_count();
  for (int round = 0; round < 5; round++) {
    tally counts;
    tally_init(&counts);
    for (size_t i = 0; i < workers; i++) spawn_node(&counts, meet_the_others, workers);
    expect_success(&counts, workers);
  }
}

Test(threads, as_many_tasks_as_workers_all_run_at_once) { run_on_each_shape(2, check_all_workers_come, NULL); }

static int spawn_once_the_waiter_sleeps(void *args) {
  tally *const counts = ((const node *)args)->tally;
  const uint64_t sleeps = filch_counters_read(NULL).sleeps;
  counts->runs++;
  while (filch_counters_read(NULL).sleeps == sleeps) sched_yield();
  return spawn_and_block(&(node){counts, 10});
}

static void check_sleeping_waiter(void *unused) {
  (void)unused;
  tally counts;
  tally_init(&counts);
  spawn_node(&counts, spawn_once_the_waiter_sleeps, 0);
  await_runs(&counts, 1);
  expect_success(&counts, 11);
}

Test(threads, the_waiter_sleeps_and_is_woken_for_new_tasks) { run_on_workers(2, check_sleeping_waiter, NULL); }

/* ---- The join rule ---- */

static _Thread_local bool is_in_outer_task;

static int yield_and_count(void *args) {
  sched_yield();
  return count_run(args);
}

static int wait_for_inner_group(void *args) {
  if (is_in_outer_task) return 1;
  is_in_outer_task = true;
  tally inner;
  tally_init(&inner);
  for (int i = 0; i < 8; i++) spawn_node(&inner, yield_and_count, 0);
  (void)filch_group_wait(&inner.group, NULL);
  is_in_outer_task = false;
  return count_run(args);
}

static void check_no_reentry(void *unused) {
  (void)unused;
  tally counts;
  tally_init(&counts);
  for (int i = 0; i < 100; i++) spawn_node(&counts, wait_for_inner_group, 0);
  expect_success(&counts, 100);
}

Test(threads, no_outer_task_starts_inside_an_inner_wait) { run_on_each_shape(1, check_no_reentry, NULL); }

static int add_foreign_work(void *args) {
  tally *const counts = ((const node *)args)->tally;
  const uint64_t sleeps = filch_counters_read(NULL).sleeps;
  spawn_leaves(&counts[1], 10);
  counts[0].runs++;
  while (filch_counters_read(NULL).sleeps == sleeps && counts[1].runs == 0) sched_yield();
  return counts[1].runs != 0;
}

static void check_foreign_work(void *unused) {
  (void)unused;
  tally counts[2];
  tally_init(&counts[0]);
  tally_init(&counts[1]);
  spawn_node(&counts[0], add_foreign_work, 0);
  await_runs(&counts[0], 1);
  expect_success(&counts[0], 1);
  expect_success(&counts[1], 10);
}

Test(threads, the_waiter_sleeps_rather_than_run_another_group) { run_on_workers(2, check_foreign_work, NULL); }

/* ---- Outside threads ---- */

static void *add_from_outside(void *counts) {
  spawn_leaves(counts, 400);
  spawn_node(counts, grow_tree, 3);
  return NULL;
}

enum { OUTSIDERS = 8, RUNS_PER_OUTSIDER = 415 };

static int start_outsiders(void *args) {
  pthread_t threads[OUTSIDERS];
  for (size_t i = 0; i < OUTSIDERS; i++) {
    if (pthread_create(&threads[i], NULL, add_from_outside, ((const node *)args)->tally) != 0) return 1;
  }
  for (size_t i = 0; i < OUTSIDERS; i++) pthread_join(threads[i], NULL);
  return 0;
}

static void check_outsiders(void *unused) {
  (void)unused;
  tally counts;
  tally_init(&counts);
  cr_assert_eq(start_outsiders(&(node){&counts, 0}), 0);
  for (int i = 0; i < 2; i++) spawn_node(&counts, start_outsiders, 0);
  expect_success(&counts, (size_t)3 * OUTSIDERS * RUNS_PER_OUTSIDER);
}

Test(threads, threads_outside_the_runtime_add_tasks_and_exit) { run_on_each_shape(1, check_outsiders, NULL); }

enum { CROWD = 150 };

typedef struct crowd {
  tally counts;
  pthread_barrier_t all_have_added;
} crowd;

/* No thread exits before all have added, so none inherits another's queue. */
static void *add_beside_the_others(void *context) {
  crowd *const all = context;
  spawn_leaves(&all->counts, 40);
  pthread_barrier_wait(&all->all_have_added);
  return NULL;
}

static void check_crowd(void *unused) {
  (void)unused;
  crowd all;
  tally_init(&all.counts);
  cr_assert_eq(pthread_barrier_init(&all.all_have_added, NULL, CROWD), 0);
  pthread_t threads[CROWD];
  for (size_t i = 0; i < CROWD; i++) cr_assert_eq(pthread_create(&threads[i], NULL, add_beside_the_others, &all), 0);
  for (size_t i = 0; i < CROWD; i++) pthread_join(threads[i], NULL);
  if (filch_worker_count() > 1) await_runs(&all.counts, (size_t)40 * CROWD);
  expect_success(&all.counts, (size_t)40 * CROWD);
  pthread_barrier_destroy(&all.all_have_added);
}

Test(threads, the_queues_of_many_threads_are_all_found) {
  for (size_t workers = 1; workers <= 3; workers++) run_on_workers(workers, check_crowd, NULL);
}

static void *wait_from_outside(void *context) {
  tally *const counts = context;
  return filch_group_wait(&counts->group, NULL) == FILCH_OK && counts->runs == 2047 ? counts : NULL;
}

static void check_foreign_waiter(void *unused) {
  (void)unused;
  tally counts;
  tally_init(&counts);
  for (int round = 0; round < 20; round++) {
    counts.runs = 0;
    spawn_node(&counts, grow_tree, 10);
    if (round % 2 == 0 && filch_worker_count() > 1) await_runs(&counts, 1);
    pthread_t thread;
    void *result = NULL;
    cr_assert_eq(pthread_create(&thread, NULL, wait_from_outside, &counts), 0);
    pthread_join(thread, &result);
    cr_assert_not_null(result);
  }
}

Test(threads, another_thread_may_wait) { run_on_each_shape(1, check_foreign_waiter, NULL); }

#if !defined(__SANITIZE_THREAD__) /* It does not let a forked child start threads. */
Test(threads, a_forked_child_has_groups_of_its_own) {
  tally counts;
  tally_init(&counts);
  spawn_node(&counts, grow_tree, 10);
  expect_success(&counts, 2047);
  const pid_t child = fork();
  if (child == 0) {
    tally_init(&counts);
    spawn_node(&counts, grow_tree, 10);
    _exit(wait_from_outside(&counts) == NULL);
  }
  int status = -1;
  cr_assert_eq(waitpid(child, &status, 0), child);
  cr_assert_eq(status, 0);
}
#endif
