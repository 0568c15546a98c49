/* Every spawned task can be stolen, though its owner never calls filch again. */
#include "runtime/platform/heavy_fence.h"
#include "tests/support/blocked_owner.h"
#include "tests/support/fib.h"
#include "tests/support/runtimes.h"

TestSuite(stealable, .timeout = 120);

static void block_over_batches(void *waits_for_sleep) {
  static const uint32_t sizes[] = {1, 2, 3, 8, 100, LARGEST_BATCH};
  for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
    if (waits_for_sleep != NULL) AWAIT(count_sleepers(NULL) == filch_worker_count() - 1);
    spawn_batch(&(batch){.size = sizes[i]}, wait_for_batch);
  }
}

static void block_on_a_worker(void *waits_for_sleep) { run_on_thief(block_over_batches, waits_for_sleep); }

Test(stealable, from_a_blocked_caller) { run_on_each_shape(2, block_over_batches, NULL); }
Test(stealable, from_a_blocked_worker) { run_on_each_shape(2, block_on_a_worker, NULL); }
Test(stealable, from_a_blocked_caller_with_all_asleep) { run_on_each_shape(2, block_over_batches, &(bool){true}); }
Test(stealable, from_a_blocked_worker_with_all_asleep) { run_on_each_shape(2, block_on_a_worker, &(bool){true}); }

static void meet_repeatedly(void *unused) {
  (void)unused;
  for (uint32_t round = 0; round < 10; round++) {
    if (round % 2 == 0) AWAIT(count_sleepers(NULL) == filch_worker_count() - 1);
    const uint64_t before = filch_counters_read(NULL).steals;
    meet_every_worker(NULL);
    cr_assert_eq(filch_counters_read(NULL).steals - before, filch_worker_count() - 1);
    cr_assert(fib_works());
  }
}

Test(stealable, blocking_tasks_wake_every_worker) { run_on_each_shape(2, meet_repeatedly, NULL); }

Test(stealable, private_tasks_take_a_heavy_fence_and_fenced_mode_takes_none) {
  const bool has_membarrier = filch_heavy_fence_enable();
  cr_assert_eq(run_on_workers(2, block_over_private_tasks, NULL).heavy_fences > 0, has_membarrier);
  const filch_runtime_config fenced = {.workers = 2, .fenced = 1};
  cr_assert_eq(run_with_config(fenced, block_over_private_tasks, NULL).heavy_fences, 0);
}

static void wait_in_another_runtime(void *all) { cr_assert_eq(run_on_workers(2, wait_for_batch, all).steals, 0); }

static void block_in_another_runtime(void *unused) {
  (void)unused;
  spawn_batch(&(batch){.size = 50}, wait_in_another_runtime);
}

Test(stealable, while_the_owner_is_in_another_runtime) { run_on_each_shape(2, block_in_another_runtime, NULL); }
