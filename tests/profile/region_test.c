/* Starting and stopping from code. */
#include <errno.h>
#include <malloc.h>

#include "tests/profile/fixture.h"
#include "tests/support/child.h"
#include "tests/support/fib.h"
#include "tests/support/runtimes.h"
#include "tests/support/stealing.h"

TestSuite(region, .timeout = 120);

static int64_t stop_and_count_fibs(void) {
  cr_assert_eq(filch_profile_stop(), FILCH_OK);
  json_object *const profile = read_scratch();
  const int64_t count = number_at(find_named(profile, "sites", "fib"), "count");
  json_object_put(profile);
  return count;
}

static void profile_twice(void *unused) {
  (void)unused;
  for (int n = 11; n >= 10; n--) {
    cr_assert(fib_works());
    cr_assert_eq(filch_profile_start(scratch_path()), FILCH_OK);
    const int64_t spawns = fib(n) == 89 ? 143 : 88;
    cr_assert_eq(stop_and_count_fibs(), spawns);
  }
}

Test(region, holds_only_its_own_tasks) { run_on_each_shape(1, profile_twice, NULL); }

static void straddle(void *unused) {
  (void)unused;
  filch_task(fib) before;
  filch_task(fib) within;
  filch_spawn(fib, &before, 15);
  cr_assert_eq(filch_profile_start(scratch_path()), FILCH_OK);
  cr_assert_eq(filch_sync(fib, &before), 610);
  filch_spawn(fib, &within, 16);
  cr_assert_eq(filch_profile_stop(), FILCH_OK);
  cr_assert_eq(filch_sync(fib, &within), 987);
}

Test(region, spawns_may_cross_its_ends) { run_on_each_shape(1, straddle, NULL); }

static int one_unit(void *runs) {
  work_for(1);
  if (runs != NULL) ++**(int **)runs;
  return 0;
}

static void profile_older_group(void *unused) {
  (void)unused;
  filch_group group;
  filch_group_init(&group);
  cr_assert_eq(filch_profile_start(scratch_path()), FILCH_OK);
  for (int i = 0; i < 10; i++) {
    filch_group_spawn(&group, one_unit, NULL, 0);
    filch_group_spawn(&group, one_unit, &i, 0); /* With a pointer, the maker's spawn may take the quick way. */
  }
  cr_assert_eq(filch_group_wait(&group, NULL), FILCH_OK);
  work_for(2);
  cr_assert_eq(filch_profile_stop(), FILCH_OK);
}

Test(region, covers_a_group_that_was_made_before_it) {
  (void)run_on_workers(2, profile_older_group, NULL);
  json_object *const profile = read_scratch();
  cr_assert_eq(units_at(profile, "work_ns"), 22);
  cr_assert_eq(units_at(profile, "span_ns"), 3);
  cr_assert_eq(number_at(find_named(profile, "sites", "one_unit"), "count"), 20);
  json_object_put(profile);
}

static void queue_large_arguments(void *unused) {
  (void)unused;
  int runs = 0;
  int *const args[65536 / sizeof(int *)] = {&runs};
  filch_group group;
  filch_group_init(&group);
  for (int spawns = 1; spawns <= 64; spawns++) {
    filch_group_spawn(&group, one_unit, args, sizeof args);
    cr_assert_leq(spawns - runs, 16);
  }
  cr_assert_eq(filch_group_wait(&group, NULL), FILCH_OK);
  cr_assert_eq(runs, 64);
}

Test(region, a_group_still_queues_only_a_mebibyte) {
  json_object_put(profile_on_workers(1, queue_large_arguments, NULL));
}

static void toggle(void *is_over) {
  for (int i = 0; i < 200; i++) {
    REQUIRE(filch_profile_start("/dev/null") == FILCH_OK && filch_trace_start("/dev/null") == FILCH_OK);
    REQUIRE(fib_works());
    REQUIRE(filch_profile_stop() == FILCH_OK && filch_trace_stop() == FILCH_OK);
  }
  atomic_store((_Atomic bool *)is_over, true);
}

static void spawn_until(void *is_over) {
  while (!atomic_load((_Atomic bool *)is_over)) REQUIRE(fib_works());
}

static void toggle_beside_spawns(void *unused) {
  (void)unused;
  _Atomic bool is_over = false;
  filch_join(spawn_until, &is_over, toggle, &is_over);
}

Test(region, may_come_and_go_while_others_spawn) {
  cr_assert_gt(run_on_workers(3, toggle_beside_spawns, NULL).steals, 0);
}

Test(region, memory_does_not_follow_the_number_of_tasks) {
  cr_assert_eq(filch_profile_start(scratch_path()), FILCH_OK);
  cr_assert_eq(fib(20), 6765);
  const size_t before = mallinfo2().uordblks;
  cr_assert_eq(fib(28), 317811);
  cr_assert_lt(mallinfo2().uordblks, before + 65536 * filch_worker_count());
  cr_assert_eq(stop_and_count_fibs(), 10945 + 514228);
}

Test(region, bad_calls_name_their_cause) {
  cr_assert_eq(filch_profile_start("/absent/profile.json"), FILCH_CANNOT_WRITE);
  cr_assert_eq(errno, ENOENT);
  cr_assert_eq(filch_trace_start("/"), FILCH_CANNOT_WRITE);
  cr_assert_eq(errno, EISDIR);
  cr_assert_eq(filch_profile_stop(), FILCH_OK);
  cr_assert_eq(filch_profile_start("/dev/full"), FILCH_OK);
  cr_assert_eq(filch_profile_start(scratch_path()), FILCH_IN_USE);
  cr_assert_eq(filch_profile_stop(), FILCH_CANNOT_WRITE);
  cr_assert_eq(errno, ENOSPC);
}

static void spawn_and_stop(void *unused) {
  (void)unused;
  REQUIRE(fib_works() && filch_profile_stop() == FILCH_OK);
}

Test(region, a_forked_child_leaves_the_file_alone) {
  cr_assert_eq(filch_profile_start(scratch_path()), FILCH_OK);
  cr_assert_eq(fib(10), 55);
  cr_assert(passes_in_child(spawn_and_stop, NULL));
  cr_assert_null(json_object_from_file(scratch_path()));
  cr_assert_eq(stop_and_count_fibs(), 88);
}
