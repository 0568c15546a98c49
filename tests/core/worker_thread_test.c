/* The names, CPUs and stacks of a runtime's threads. */
#include "tests/support/cpus.h"
#include "tests/support/runtimes.h"
#include "tests/support/stealing.h"
#include "tests/support/threads.h"

TestSuite(worker_thread, .timeout = 60);

enum { NAMED_WORKERS = 12, NAME_SIZE = 16 };

static void note_name(void *names) {
  pthread_getname_np(pthread_self(), (char *)names + NAME_SIZE * filch_worker_index(), NAME_SIZE);
}

static void note_all_names(void *names) { run_on_every_worker(note_name, names); }

Test(worker_thread, is_named_after_its_index) {
  char names[NAMED_WORKERS][NAME_SIZE];
  char expected[NAME_SIZE];
  pthread_getname_np(pthread_self(), expected, sizeof expected);
  (void)run_on_workers(NAMED_WORKERS, note_all_names, names);
  for (uint32_t i = 0; i < NAMED_WORKERS; i++) {
    if (i > 0) snprintf(expected, sizeof expected, "filch-%u", i);
    cr_assert_str_eq(names[i], expected);
  }
}

/* ---- CPUs ---- */

static int two_cpus[2];

static filch_runtime_config on_two_cpus(size_t workers, filch_pinning pinning) {
  if (count_cpus_of(0) < 2) cr_skip_test("needs two CPUs");
  for (size_t i = 0; i < 2; i++) two_cpus[i] = nth_own_cpu(i);
  return (filch_runtime_config){.workers = workers, .cpus = two_cpus, .cpu_count = 2, .pinning = pinning};
}

static void expect_pinning(size_t workers, filch_pinning pinning, bool is_pinned) {
  const cpu_set_t before = cpus_of(0);
  filch_runtime *const runtime = create_runtime(on_two_cpus(workers, pinning));
  cr_assert_eq(filch_runtime_run(runtime, meet_every_worker, NULL), FILCH_OK);
  cpu_set_t both = set_of_cpu(two_cpus[0]);
  CPU_SET((size_t)two_cpus[1], &both);
  pid_t threads[8];
  cr_assert_eq(list_worker_threads(threads, 8), workers - 1);
  for (size_t i = 0; i < workers - 1; i++) {
    cr_assert_eq(has_only_cpu(threads[i], two_cpus[0]) || has_only_cpu(threads[i], two_cpus[1]), is_pinned);
    cr_assert_eq(has_cpus(threads[i], &both), !is_pinned);
  }
  cr_assert(has_cpus(0, &before), "the caller was pinned");
  cr_assert_eq(filch_runtime_destroy(runtime), FILCH_OK);
}

Test(worker_thread, is_pinned_when_there_is_one_for_each_listed_cpu) { expect_pinning(2, FILCH_PIN_AUTO, true); }
Test(worker_thread, floats_when_there_are_more) { expect_pinning(5, FILCH_PIN_AUTO, false); }
Test(worker_thread, is_pinned_on_request) { expect_pinning(5, FILCH_PIN_ON, true); }
Test(worker_thread, floats_on_request) { expect_pinning(2, FILCH_PIN_OFF, false); }

Test(worker_thread, keeps_to_a_list_of_one) {
  const int last = nth_own_cpu(count_cpus_of(0) - 1);
  for (filch_pinning pinning = FILCH_PIN_AUTO; pinning <= FILCH_PIN_OFF; pinning++) {
    filch_runtime *const runtime =
        create_runtime((filch_runtime_config){.workers = 2, .cpus = &last, .cpu_count = 1, .pinning = pinning});
    pid_t thread = 0;
    cr_assert_eq(list_worker_threads(&thread, 1), 1);
    cr_assert(has_only_cpu(thread, last));
    cr_assert_eq(filch_runtime_destroy(runtime), FILCH_OK);
    AWAIT(count_worker_threads() == 0);
  }
}

static void note_cpus(void *cpus) { *(cpu_set_t *)cpus = cpus_of(0); }

static void chase_the_worker(void *unused) {
  (void)unused;
  for (size_t round = 0; round < 6; round++) {
    keep_to_cpu(two_cpus[round % 2]);
    AWAIT(count_sleepers(NULL) == 1);
    cpu_set_t seen;
    run_on_thief(note_cpus, &seen);
    const cpu_set_t other = set_of_cpu(two_cpus[1 - round % 2]);
    cr_assert(CPU_EQUAL(&seen, &other), "round %zu", round);
  }
}

Test(worker_thread, moves_off_the_callers_core) {
  (void)run_with_config(on_two_cpus(2, FILCH_PIN_AUTO), chase_the_worker, NULL);
}

/* ---- Stacks ---- */

/* Touches each page, from the top, so that a short stack meets its guard. */
static void use_stack(void *bytes) {
  const size_t size = *(const size_t *)bytes;
  volatile char *const frame = __builtin_alloca(size);
  for (size_t left = size; left >= 4096; left -= 4096) frame[left - 1] = 1;
}

static void use_thiefs_stack(void *bytes) { run_on_thief(use_stack, bytes); }

static void expect_usable_stack(size_t configured, size_t usable) {
  usable -= 8192; /* For the scheduler's frames. */
  const filch_runtime_config config = {.workers = 2, .stack_size = configured};
  cr_assert_eq(run_with_config(config, use_thiefs_stack, &usable).steals, 1);
}

Test(worker_thread, has_the_stack_that_was_asked_for) {
  expect_usable_stack(FILCH_MIN_STACK_SIZE, FILCH_MIN_STACK_SIZE);
  expect_usable_stack(1000001, 1000001);
  expect_usable_stack(0, (size_t)64 << 20);
  expect_usable_stack((size_t)80 << 20, (size_t)80 << 20);
}

Test(worker_thread, commits_its_stack_lazily) {
  enum { WORKERS = 9, STACK_KIB = 256 << 10 };
  const uint64_t before = thread_status_number(getpid(), "VmRSS");
  filch_runtime *const runtime =
      create_runtime((filch_runtime_config){.workers = WORKERS, .stack_size = (size_t)STACK_KIB << 10});
  cr_assert_eq(filch_runtime_run(runtime, meet_every_worker, NULL), FILCH_OK);
  cr_assert_lt(thread_status_number(getpid(), "VmRSS"), before + (uint64_t)STACK_KIB * (WORKERS - 1) / 2);
  cr_assert_eq(filch_runtime_destroy(runtime), FILCH_OK);
}
