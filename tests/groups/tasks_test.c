/* Every task runs once, on its own copy of the arguments. */
#include <stdlib.h>
#include <string.h>

#include "tests/groups/fixture.h"
#include "tests/support/stealing.h"

enum { FLAT_TASKS = 20000 };

static int mark(void *args) {
  ++**(unsigned char **)args;
  return 0;
}

static void check_flat(void *unused) {
  (void)unused;
  unsigned char marks[FLAT_TASKS] = {0};
  filch_group group;
  filch_group_init(&group);
  for (unsigned char *place = marks; place < marks + FLAT_TASKS; place++) {
    filch_group_spawn(&group, mark, &place, sizeof place);
  }
  cr_assert_eq(filch_group_wait(&group, NULL), FILCH_OK);
  size_t wrong = 0;
  for (size_t i = 0; i < FLAT_TASKS; i++) wrong += marks[i] != 1;
  cr_assert_eq(wrong, 0);
}

Test(tasks, each_of_a_flat_loop_runs_once) {
  run_on_each_shape(1, check_flat, NULL);
  check_flat(NULL);
}

static void check_reuse(void *unused) {
  (void)unused;
  tally counts;
  tally_init(&counts);
  expect_success(&counts, 0);
  for (size_t round = 0; round < 300; round++) {
    const size_t height = round % 100 == 99 ? 15 : round % 7;
    counts.runs = 0;
    spawn_node(&counts, grow_tree, height);
    expect_success(&counts, ((size_t)2 << height) - 1);
  }
}

Test(tasks, tasks_add_tasks_and_a_group_is_reused) { run_on_each_shape(1, check_reuse, NULL); }

static void check_theft_after_reuse(void *unused) {
  (void)unused;
  tally counts;
  tally_init(&counts);
  decoy busy;
  send_decoy(&busy);
  spawn_leaves(&counts, 1);
  expect_success(&counts, 1);
  recall_decoy(&busy);
  spawn_leaves(&counts, 1);
  await_runs(&counts, 2);
  expect_success(&counts, 2);
}

Test(tasks, a_group_that_ran_on_one_thread_is_shared_when_it_is_reused) {
  run_on_workers(2, check_theft_after_reuse, NULL);
}

typedef struct fib_args {
  int n;
  long *result;
} fib_args;

static int fib(void *args) {
  const fib_args self = *(const fib_args *)args;
  long parts[2] = {self.n, 0};
  filch_group group;
  filch_group_init(&group);
  for (int i = 0; i < 2 && self.n >= 2; i++) {
    filch_group_spawn(&group, fib, &(fib_args){self.n - 1 - i, &parts[i]}, sizeof self);
  }
  const filch_status status = filch_group_wait(&group, NULL);
  *self.result = parts[0] + parts[1];
  return (int)status;
}

static void check_nesting(void *unused) {
  (void)unused;
  long result = 0;
  cr_assert_eq(fib(&(fib_args){20, &result}), 0);
  cr_assert_eq(result, 6765);
}

Test(tasks, groups_nest) { run_on_each_shape(1, check_nesting, NULL); }

static void spawn_from_body(size_t begin, size_t end, void *counts) { spawn_leaves(counts, end - begin); }

static int loop_that_spawns(void *args) {
  filch_parallel_for(0, 2000, 7, spawn_from_body, ((const node *)args)->tally);
  return 0;
}

static void check_loops(void *unused) {
  (void)unused;
  tally counts;
  tally_init(&counts);
  for (int i = 0; i < 9; i++) spawn_node(&counts, loop_that_spawns, 0);
  filch_parallel_for(0, 2000, 7, spawn_from_body, &counts);
  expect_success(&counts, 20000);
}

Test(tasks, loop_bodies_add_tasks) { run_on_each_shape(1, check_loops, NULL); }

/* ---- Arguments ---- */

static const size_t sizes[] = {1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 64, 100, 255, 256, 257, 1000, 4097, 70001};
enum { SIZE_COUNT = sizeof sizes / sizeof *sizes };

static atomic_size_t intact_copies;

/* The first byte says which size it is, and seeds the others. */
static unsigned char byte_at(unsigned char seed, size_t index) { return (unsigned char)(seed + index * 37); }

static int check_copy(void *args) {
  unsigned char *const bytes = args;
  const size_t size = sizes[bytes[0] % SIZE_COUNT];
  bool is_intact = (uintptr_t)args % 64 == 0;
  for (size_t i = 0; i < size; i++) is_intact &= bytes[i] == byte_at(bytes[0], i);
  memset(bytes, 0xEE, size);
  intact_copies += is_intact;
  return 0;
}

static void check_sizes(void *unused) {
  (void)unused;
  enum { TASKS = 4 * FULL_QUEUE };
  intact_copies = 0;
  size_t changed_originals = 0;
  filch_group group;
  filch_group_init(&group);
  for (size_t task = 0; task < TASKS; task++) {
    const unsigned char seed = (unsigned char)(task % 200);
    const size_t size = sizes[seed % SIZE_COUNT];
    unsigned char *const block = malloc(size + 1); /* Misaligned, and with nothing after it. */
    for (size_t i = 0; i < size; i++) block[i + 1] = byte_at(seed, i);
    filch_group_spawn(&group, check_copy, block + 1, size);
    changed_originals += block[1] != seed;
    free(block);
  }
  cr_assert_eq(filch_group_wait(&group, NULL), FILCH_OK);
  cr_assert_eq(intact_copies, TASKS);
  cr_assert_eq(changed_originals, 0);
}

Test(tasks, arguments_of_any_size_are_copied_and_aligned) { run_on_each_shape(1, check_sizes, NULL); }

static int count_null(void *args) {
  intact_copies += args == NULL;
  return 0;
}

static void check_no_arguments(void *unused) {
  (void)unused;
  filch_group group;
  filch_group_init(&group);
  for (size_t i = 0; i < 1000; i++) filch_group_spawn(&group, count_null, i % 2 == 0 ? NULL : &group, 0);
  cr_assert_eq(filch_group_wait(&group, NULL), FILCH_OK);
  cr_assert_eq(intact_copies, 1000);
}

Test(tasks, a_task_without_arguments_is_given_null) { run_on_workers(1, check_no_arguments, NULL); }

Test(tasks, null_arguments_are_reported_by_the_wait) {
  filch_group group;
  filch_group_init(&group);
  filch_group_spawn(&group, NULL, NULL, 0);
  cr_assert_eq(filch_group_wait(&group, NULL), FILCH_NULL_ARGUMENT);
  filch_group_spawn(&group, count_run, NULL, sizeof(node));
  cr_assert_eq(filch_group_wait(&group, NULL), FILCH_NULL_ARGUMENT);
  cr_assert_eq(filch_group_wait(NULL, NULL), FILCH_NULL_ARGUMENT);
}
