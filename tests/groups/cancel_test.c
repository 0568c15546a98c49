#include <limits.h>
#include <stdlib.h>

#include "tests/groups/fixture.h"

static int fail_with(void *error) { return *(const int *)error; }

static void spawn_failure(tally *counts, int error) {
  filch_group_spawn(&counts->group, fail_with, &error, sizeof error);
}

static void expect_outcome(tally *counts, filch_status status, int error) {
  int reported = -1;
  cr_assert_eq(filch_group_wait(&counts->group, &reported), status);
  cr_assert_eq(reported, error);
  cr_assert_not(filch_group_is_cancelled(&counts->group));
}

/* A lone worker runs the newest task first. */
static void check_first_error(void *unused) {
  (void)unused;
  static const int errors[] = {1, -1, INT_MIN, INT_MAX};
  tally counts;
  tally_init(&counts);
  for (size_t i = 0; i < sizeof errors / sizeof *errors; i++) {
    spawn_leaves(&counts, 50);
    spawn_failure(&counts, 99);
    spawn_failure(&counts, errors[i]);
    spawn_leaves(&counts, 3);
    expect_outcome(&counts, FILCH_FAILED, errors[i]);
    cr_assert_eq(counts.runs, 3 * (i + 1));
  }
  spawn_leaves(&counts, 8);
  expect_success(&counts, 20);
}

Test(cancel, the_first_error_skips_what_has_not_started) { run_on_workers(1, check_first_error, NULL); }

static void check_explicit_cancel(void *unused) {
  (void)unused;
  tally counts;
  tally_init(&counts);
  spawn_leaves(&counts, 50);
  cr_assert_not(filch_group_is_cancelled(&counts.group));
  filch_group_cancel(&counts.group);
  cr_assert(filch_group_is_cancelled(&counts.group));
  spawn_leaves(&counts, 1000);
  expect_outcome(&counts, FILCH_CANCELLED, 0);
  cr_assert_eq(counts.runs, 0);

  spawn_leaves(&counts, FULL_QUEUE);
  spawn_failure(&counts, 7);
  filch_group_cancel(&counts.group);
  expect_outcome(&counts, FILCH_FAILED, 7);
}

Test(cancel, cancelling_skips_old_and_new_tasks_and_keeps_an_earlier_error) {
  run_on_workers(1, check_explicit_cancel, NULL);
}

static void count_indices(size_t begin, size_t end, void *counts) { ((tally *)counts)->runs += end - begin; }

static int outlast_cancellation(void *args) {
  tally *const outer = ((const node *)args)->tally;
  tally inner;
  tally_init(&inner);
  spawn_leaves(&inner, 100);
  outer->runs++;
  while (!filch_group_is_cancelled(&outer->group)) sched_yield();
  filch_parallel_for(0, 10000, FILCH_AUTO_GRAIN, count_indices, outer);
  spawn_leaves(&inner, 900);
  if (filch_group_wait(&inner.group, NULL) == FILCH_OK) outer->runs += inner.runs;
  return 5;
}

static void check_running_task(void *unused) {
  (void)unused;
  tally counts;
  tally_init(&counts);
  spawn_node(&counts, outlast_cancellation, 0);
  await_runs(&counts, 1);
  filch_group_cancel(&counts.group);
  expect_outcome(&counts, FILCH_CANCELLED, 0);
  cr_assert_eq(counts.runs, 1 + 10000 + 1000);
}

Test(cancel, a_running_task_sees_it_and_its_loops_and_groups_finish) { run_on_each_shape(2, check_running_task, NULL); }

enum { OWNING_TASKS = 3000 };

typedef struct owner {
  atomic_int *ends; /* Gains 1 from the task, and 100 from its clean-up. */
  void *memory;
  int error;
  char ballast[300];
} owner;

static int consume(void *args) {
  const owner *const self = args;
  free(self->memory);
  *self->ends += 1;
  return self->error;
}

static void discard(void *args) {
  const owner *const self = args;
  free(self->memory);
  *self->ends += 100;
}

static void check_cleanups(void *unused) {
  (void)unused;
  for (size_t failing = 0; failing < OWNING_TASKS; failing += 499) {
    atomic_int ends[OWNING_TASKS] = {0};
    tally counts;
    tally_init(&counts);
    for (size_t i = 0; i < OWNING_TASKS; i++) {
      while (i == OWNING_TASKS - 1 && filch_worker_count() > 1 && !filch_group_is_cancelled(&counts.group))
        sched_yield();
      const owner args = {.ends = &ends[i], .memory = malloc(1), .error = i == failing ? 3 : 0};
      filch_group_spawn_with_cleanup(&counts.group, consume, discard, &args,
                                     i % 3 == 0 ? sizeof args : offsetof(owner, ballast));
    }
    expect_outcome(&counts, FILCH_FAILED, 3);
    size_t ended_once = 0;
    for (size_t i = 0; i < OWNING_TASKS; i++) ended_once += ends[i] == 1 || ends[i] == 100;
    cr_assert_eq(ended_once, OWNING_TASKS);
    if (filch_worker_count() > 1 || failing > 0) cr_assert_eq(ends[OWNING_TASKS - 1], 100);
  }
}

Test(cancel, exactly_one_of_task_and_cleanup_is_called) { run_on_each_shape(1, check_cleanups, NULL); }
