/* The k-th allocation, mapping or thread creation fails, for each k, once or for good. */
#include <criterion/criterion.h>
#include <errno.h>
#include <sys/mman.h>

#include "tests/host/faults.h"
#include "tests/host/ways.h"
#include "tests/support/blocked_owner.h"

TestSuite(starvation, .init = skip_hwloc_plugins, .timeout = 120);

enum { WORKERS = 4 };

/* Shared with the child that each trial runs in. */
typedef struct trial {
  fault planned;
  bool has_struck;
} trial;

static void try_each_fault(filch_function scenario) {
  trial *const run = mmap(NULL, sizeof *run, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  cr_assert_neq(run, MAP_FAILED);
  for (uint32_t variant = 0; variant < 2 * FAULT_KINDS; variant++) {
    *run = (trial){.planned = {.kind = (fault_kind)(variant / 2), .persists = variant % 2}, .has_struck = true};
    while (run->has_struck) {
      run->planned.first++;
      cr_assert(passes_in_child(scenario, run), "call %u in variant %u", run->planned.first, variant);
    }
    cr_assert_geq(run->planned.first, WORKERS, "too few calls failed in variant %u", variant);
  }
  munmap(run, sizeof *run);
}

static void require_context(size_t begin, size_t end, void *expected) {
  REQUIRE(begin < end && filch_context_get() == expected);
}

static void work_in_context(void *expected) {
  filch_parallel_for(0, 100, 1, require_context, expected);
  require_results(NULL);
}

/* Needs no thief, but has the deque grow and new scopes made. */
static void work_hard(void *unused) {
  require_results(unused);
  batch all = {.size = LARGEST_BATCH};
  spawn_batch(&all, require_results);
  REQUIRE(atomic_load_explicit(&all.done, memory_order_relaxed) == all.size);
  filch_context_run(&all, work_in_context, &all);
}

static void *create_run_and_destroy(void *context) {
  trial *const run = context;
  arm_fault(run->planned);
  filch_runtime *runtime = NULL;
  filch_status status =
      filch_runtime_create(&(filch_runtime_config){.workers = WORKERS, .pinning = FILCH_PIN_ON}, &runtime);
  REQUIRE((status == FILCH_OK) == (runtime != NULL));
  if (status == FILCH_OK) status = filch_runtime_run(runtime, work_hard, NULL);
  run->has_struck = disarm_fault();

  const bool is_memory = run->planned.kind == FAULT_ALLOCATION;
  const filch_status failure = is_memory ? FILCH_NO_MEMORY : FILCH_NO_THREAD;
  const bool has_smaller_stack = run->planned.kind == FAULT_MAPPING && !run->planned.persists;
  REQUIRE(status == (run->has_struck && !has_smaller_stack ? failure : FILCH_OK) || (is_memory && status == FILCH_OK));
  if (runtime != NULL) REQUIRE(filch_runtime_run(runtime, meet_every_worker, NULL) == FILCH_OK);
  REQUIRE(filch_runtime_destroy(runtime) == FILCH_OK);
  return NULL;
}

/* On a thread that ends, since what a thread remembers of its loops lasts as long as the thread. */
static void leave_nothing_behind(void *run) {
  const int64_t held_before = count_held_resources();
  REQUIRE(pthread_join(start_thread(create_run_and_destroy, run), NULL) == 0);
  REQUIRE(count_held_resources() == held_before);
}

Test(starvation, an_explicit_runtime_works_or_unwinds_with_a_status) { try_each_fault(leave_nothing_behind); }

static void require_errno_kept(void *unused) {
  (void)unused;
  REQUIRE(errno == EDOM);
}

static void use_the_default_runtime(void *context) {
  trial *const run = context;
  arm_fault(run->planned);
  errno = EDOM;
  REQUIRE(fib(2) == 1 && errno == EDOM);
  filch_context_run(run, require_errno_kept, NULL); /* It needs a scope, as the sync does if its task was stolen. */
  work_hard(NULL);
  run->has_struck = disarm_fault();

  REQUIRE(filch_worker_count() == count_worker_threads() + 1);
  if (!run->has_struck) REQUIRE(filch_worker_count() == WORKERS);
  if (run->planned.kind == FAULT_THREAD) REQUIRE(filch_worker_count() == run->planned.first);
  meet_every_worker(NULL);
  AWAIT(count_sleepers(NULL) == filch_worker_count() - 1);
}

Test(starvation, the_default_runtime_goes_on_with_fewer_threads_or_none) {
  use_default_workers("4");
  set_variable("FILCH_PIN", "on");
  try_each_fault(use_the_default_runtime);
}
