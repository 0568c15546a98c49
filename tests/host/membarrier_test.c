/* A sandbox that refuses membarrier. */
#include <errno.h>

#include "tests/host/sandbox.h"
#include "tests/host/ways.h"
#include "tests/support/blocked_owner.h"
#include "tests/support/runtimes.h"

TestSuite(membarrier, .timeout = 30);

static void require_every_promise(void *unused) {
  block_over_private_tasks(unused);
  require_parallel_results(unused);
  AWAIT(workers_rest());
}

static void require_fenced_runtime(void *unused) {
  require_every_promise(unused);
  REQUIRE(filch_counters_read(NULL).heavy_fences == 0);
}

static void expect_new_runtimes_to_be_fenced(void) {
  use_default_workers("2");
  cr_assert(passes_in_child(require_fenced_runtime, NULL)); /* With one thread, the caller itself probes. */
  (void)run_on_workers(2, require_fenced_runtime, NULL);
  require_fenced_runtime(NULL);
}

Test(membarrier, refused_from_the_start) {
  refuse_system_call(SYS_membarrier, ENOSYS);
  expect_new_runtimes_to_be_fenced();
}

Test(membarrier, refused_after_an_earlier_runtime_used_it) {
  (void)run_on_workers(2, require_every_promise, NULL);
  refuse_system_call(SYS_membarrier, EPERM);
  expect_new_runtimes_to_be_fenced();
}

/* A private task is out of reach until its owner's next operation, so the owner goes on once a thief has tried. */
static void outwait_a_thief(void *context) {
  batch *const all = context;
  const uint64_t fences = filch_counters_read(NULL).heavy_fences;
  latch_open(all->has_spawned);
  AWAIT(filch_counters_read(NULL).heavy_fences > fences + 1 ||
        atomic_load_explicit(&all->done, memory_order_relaxed) == all->size);
}

Test(membarrier, refused_to_a_running_runtime) {
  use_default_workers("2");
  require_every_promise(NULL);
  decoy busy;
  send_decoy(&busy);
  refuse_system_call(SYS_membarrier, EPERM);
  batch all = {.size = 100, .has_spawned = &busy.may_end};
  spawn_batch(&all, outwait_a_thief);
  recall_decoy(&busy);
  cr_assert_eq(atomic_load_explicit(&all.done, memory_order_relaxed), all.size);

  require_every_promise(NULL);
  run_stolen_each_way(block_over_private_tasks, NULL);
}
