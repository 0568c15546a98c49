/* Neither the queue nor the stack grows with the number of tasks. */
#include "tests/groups/fixture.h"

static void check_threshold(void *unused) {
  (void)unused;
  tally counts;
  tally_init(&counts);
  spawn_leaves(&counts, FULL_QUEUE);
  cr_assert_eq(counts.runs, 0, "a short queue must not run tasks on the spot");
  spawn_leaves(&counts, 100000);
  cr_assert_eq(counts.runs, 100000);
  expect_success(&counts, 100000 + FULL_QUEUE);
}

Test(backlog, a_full_queue_runs_new_tasks_on_the_spot) { run_on_workers(1, check_threshold, NULL); }

static void check_large_arguments(void *unused) {
  (void)unused;
  tally counts;
  tally_init(&counts);
  static struct {
    node head;
    char ballast[1 << 17];
  } args;
  args.head.tally = &counts;
  for (size_t i = 0; i < 100; i++) filch_group_spawn(&counts.group, count_run, &args, sizeof args);
  cr_assert_eq(counts.runs, 100 - 16);
  expect_success(&counts, 100);
}

Test(backlog, large_arguments_fill_a_queue_sooner) { run_on_workers(1, check_large_arguments, NULL); }

static void check_producer_of_chains(void *unused) {
  (void)unused;
  tally counts;
  tally_init(&counts);
  spawn_leaves(&counts, FULL_QUEUE);
  for (size_t i = 0; i < 1000; i++) spawn_node(&counts, grow_chain, 99);
  cr_assert_eq(counts.runs, 100000, "the ends of the chains must not pile up");
  expect_success(&counts, 100000 + FULL_QUEUE);
}

Test(backlog, a_producer_of_long_chains_leaves_none_behind) { run_on_workers(1, check_producer_of_chains, NULL); }

static size_t largest_backlog;

static int produce_at_end_of_chain(void *args) {
  const node *const self = args;
  if (self->remaining > 0) {
    spawn_node(self->tally, produce_at_end_of_chain, self->remaining - 1);
    return 0;
  }
  const size_t runs_before = self->tally->runs;
  spawn_leaves(self->tally, 20000);
  const size_t backlog = 20000 - (self->tally->runs - runs_before);
  if (backlog > largest_backlog) largest_backlog = backlog;
  return 0;
}

static void check_nested_producers(void *unused) {
  (void)unused;
  for (size_t depth = 0; depth < 40; depth++) {
    tally counts;
    tally_init(&counts);
    spawn_leaves(&counts, FULL_QUEUE);
    spawn_node(&counts, produce_at_end_of_chain, depth);
    expect_success(&counts, 20000 + FULL_QUEUE);
  }
  cr_assert_leq(largest_backlog, 4096);
}

Test(backlog, a_producer_is_bounded_at_any_depth) { run_on_workers(1, check_nested_producers, NULL); }

static _Thread_local size_t nesting;

/* Each link goes to the other of two groups, if there are two. */
typedef struct link_args {
  tally *own, *other;
  size_t remaining;
} link_args;

static int add_next_link(void *args) {
  const link_args *const self = args;
  self->own->runs++;
  if (nesting == 32) return 1;
  nesting++;
  if (self->remaining > 0) {
    filch_group_spawn(&self->other->group, add_next_link, &(link_args){self->other, self->own, self->remaining - 1},
                      sizeof *self);
  }
  nesting--;
  return 0;
}

static void check_long_chain(void *leaves) {
  tally counts;
  tally_init(&counts);
  spawn_leaves(&counts, *(const size_t *)leaves);
  filch_group_spawn(&counts.group, add_next_link, &(link_args){&counts, &counts, 999999}, sizeof(link_args));
  expect_success(&counts, 1000000 + *(const size_t *)leaves);
}

Test(backlog, a_million_tasks_that_each_add_the_next_do_not_nest) {
  for (size_t workers = 1; workers <= 2; workers++) {
    run_on_workers(workers, check_long_chain, &(size_t){0});
    run_on_workers(workers, check_long_chain, &(size_t){1000});
  }
}

static void check_chain_across_groups(void *unused) {
  (void)unused;
  tally counts[2];
  for (int i = 0; i < 2; i++) {
    tally_init(&counts[i]);
    spawn_leaves(&counts[i], FULL_QUEUE);
  }
  filch_group_spawn(&counts[0].group, add_next_link, &(link_args){&counts[0], &counts[1], 999}, sizeof(link_args));
  for (size_t i = 0; counts[0].runs + counts[1].runs < 1000 + 2 * FULL_QUEUE; i++) {
    cr_assert_eq(filch_group_wait(&counts[i % 2].group, NULL), FILCH_OK);
  }
  for (int i = 0; i < 2; i++) expect_success(&counts[i], 500 + FULL_QUEUE);
}

Test(backlog, nor_does_a_chain_that_alternates_between_groups) { run_on_workers(1, check_chain_across_groups, NULL); }
