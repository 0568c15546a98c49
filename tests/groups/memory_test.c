#include <stdlib.h>

#include "tests/groups/fixture.h"
#include "tests/groups/random_dependencies.h"

static atomic_long allocations, frees, refusals;
static atomic_long allowance = -1; /* Negative means no limit. */

static atomic_size_t largest_allocation;

static bool may_allocate(size_t size) {
  if (size > largest_allocation) largest_allocation = size;
  const bool is_allowed = allowance < 0 || allocations < allowance;
  ++*(is_allowed ? &allocations : &refusals);
  return is_allowed;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap fixes these names. */
void *__real_malloc(size_t size);
void *__real_aligned_alloc(size_t alignment, size_t size);
void __real_free(void *memory);
void *__wrap_malloc(size_t size) { return may_allocate(size) ? __real_malloc(size) : NULL; }
void *__wrap_aligned_alloc(size_t alignment, size_t size) {
  return may_allocate(size) ? __real_aligned_alloc(alignment, size) : NULL;
}
void __wrap_free(void *memory) {
  frees += memory != NULL;
  __real_free(memory);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static void start_counting(long limit) {
  allocations = 0;
  frees = 0;
  refusals = 0;
  allowance = limit;
}

typedef struct padded_node {
  node head;
  char ballast[5000];
} padded_node;

static void check_small_group(void *unused) {
  (void)unused;
  start_counting(-1);
  tally counts;
  tally_init(&counts);
  spawn_leaves(&counts, 8);
  expect_success(&counts, 8);
  cr_assert_eq(allocations, 0);
}

Test(memory, a_small_group_allocates_nothing) { run_on_workers(1, check_small_group, NULL); }

static void check_steady_state(void *size) {
  enum { TASKS = 50000 };
  start_counting(-1);
  tally counts;
  tally_init(&counts);
  const padded_node args = {.head = {&counts, 0}};
  for (size_t i = 1; i <= TASKS; i++) {
    filch_group_spawn(&counts.group, count_run, &args, *(const size_t *)size);
    if (i % 1000 == 0 && filch_worker_count() > 1) await_runs(&counts, i);
  }
  expect_success(&counts, TASKS);
  cr_assert_lt(allocations, 2L * FULL_QUEUE);
  cr_assert_eq(frees, allocations);
}

Test(memory, no_size_needs_an_allocation_for_each_task_and_the_wait_frees_all) {
  for (size_t workers = 1; workers <= 2; workers++) {
    run_on_workers(workers, check_steady_state, &(size_t){sizeof(node)});
    run_on_workers(workers, check_steady_state, &(size_t){1000});
  }
}

static int count_and_scribble(void *args) {
  ((node *)args)->remaining++;
  return count_run(args);
}

static void check_each_failure(void *unused) {
  (void)unused;
  static const size_t sizes[] = {sizeof(node), 256, 257, 4096};
  for (long limit = 0; limit < 24; limit++) {
    tally counts;
    tally_init(&counts);
    padded_node args = {.head = {&counts, 0}};
    start_counting(limit);
    for (size_t i = 0; i < 400; i++) filch_group_spawn(&counts.group, count_and_scribble, &args, sizes[i % 4]);
    if (filch_worker_count() > 1) await_runs(&counts, 400);
    spawn_node(&counts, grow_tree, 8);
    const filch_status status = filch_group_wait(&counts.group, NULL);
    allowance = -1;
    cr_assert(status == FILCH_OK && counts.runs == 400 + 511);
    cr_assert_eq(args.head.remaining, 0, "each task must have had a copy");
    cr_assert_eq(frees, allocations);
    if (limit == 0) cr_assert_gt(refusals, 0);
  }
}

Test(memory, every_task_runs_whichever_allocation_fails) { run_on_each_shape(1, check_each_failure, NULL); }

static void check_without_any(void *unused) {
  (void)unused;
  tally counts;
  tally_init(&counts);
  padded_node args = {.head = {&counts, 0}};
  start_counting(0);
  filch_group_spawn(&counts.group, count_and_scribble, &args, sizeof args);
  spawn_node(&counts, grow_chain, 199999);
  const filch_status status = filch_group_wait(&counts.group, NULL);
  allowance = -1;
  cr_assert(status == FILCH_OK && counts.runs == 200001);
  cr_assert_eq(args.head.remaining, 1);
}

Test(memory, with_none_a_chain_still_runs_and_huge_arguments_are_lent) {
  run_on_workers(1, check_without_any, NULL);
  run_on_workers(2, check_without_any, NULL);
}

/* ---- Dependent tasks ---- */

static void check_dependencies_at_each_failure(void *unused) {
  (void)unused;
  filch_group group;
  filch_group_init(&group);
  for (long limit = 0; limit < 40; limit++) {
    start_counting(limit);
    const bool matches = matches_serial_order(&group, (uint64_t)limit, 400);
    allowance = -1;
    cr_assert(matches, "with %ld allocations", limit);
    cr_assert_eq(frees, allocations);
    if (limit < 4) cr_assert_gt(refusals, 0);
  }
}

Test(memory, dependent_tasks_keep_their_order_whichever_allocation_fails) {
  run_on_workers(1, check_dependencies_at_each_failure, NULL);
  run_on_workers(3, check_dependencies_at_each_failure, NULL);
}

/* Each task names a new address, and all read one more that nobody writes. */
static void check_long_chain(void *unused) {
  (void)unused;
  enum { TASKS = 1000000 };
  tally counts;
  tally_init(&counts);
  start_counting(-1);
  largest_allocation = 0;
  for (uintptr_t i = 1; i <= TASKS; i++) {
    const filch_access uses[] = {{NULL, FILCH_READS}, {(void *)i, FILCH_READS}, {(void *)(i + 1), FILCH_WRITES}};
    filch_group_spawn_after(&counts.group, count_run, &(node){&counts, 0}, sizeof(node), uses, 3);
  }
  cr_assert_lt(allocations - frees, 50L + (long)filch_worker_count() * 4);
  cr_assert_leq(largest_allocation, 1 << 20);
  expect_success(&counts, TASKS);
}

Test(memory, a_chain_through_a_million_addresses_does_not_grow) {
  run_on_workers(1, check_long_chain, NULL);
  run_on_workers(2, check_long_chain, NULL);
}
