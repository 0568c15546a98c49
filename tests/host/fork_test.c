/* fork, and starting other programs. */
#include <signal.h>

#include "tests/host/ways.h"
#include "tests/support/cpus.h"
#include "tests/support/runtimes.h"

TestSuite(fork, .init = skip_hwloc_plugins, .timeout = 120);

/* ---- From a pinned worker ---- */

static cpu_set_t host_cpus;

static void start_pinned_with_a_signal_blocked(void) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGUSR2);
  pthread_sigmask(SIG_SETMASK, &signals, NULL);
  host_cpus = cpus_of(0);
  use_default_workers("2");
  set_variable("FILCH_PIN", "on");
  meet_every_worker(NULL);
}

static bool is_blocked(int signal_number) {
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, NULL, &blocked);
  return sigismember(&blocked, signal_number) == 1;
}

static void require_host_masks(void *unused) {
  (void)unused;
  REQUIRE(has_cpus(0, &host_cpus) && is_blocked(SIGUSR2) && !is_blocked(SIGTERM));
}

static void use_inherited_masks(void *unused) {
  require_host_masks(unused);
  REQUIRE(filch_worker_index() == 0);
  require_parallel_results(unused);
}

static void fork_here(void *unused) {
  REQUIRE(passes_in_child(use_inherited_masks, unused));
  REQUIRE(is_blocked(SIGTERM));
}

Test(fork, a_workers_child_has_the_hosts_masks_and_a_runtime) {
  start_pinned_with_a_signal_blocked();
  run_stolen_each_way(fork_here, NULL);
  cr_assert(fib_works());
}

/* NOLINTBEGIN(cert-env33-c, concurrency-mt-unsafe): these calls are the subject. */
static void start_programs(void *unused) {
  require_host_masks(unused);
  const int status = system("kill -TERM $$");
  REQUIRE(WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM);

  char expected[64];
  char seen[64] = "";
  read_thread_status(getpid(), "Cpus_allowed_list", expected);
  FILE *const output = popen("grep Cpus_allowed_list /proc/self/status", "r");
  REQUIRE(output != NULL && fscanf(output, "%*s %63s", seen) == 1 && pclose(output) == 0);
  REQUIRE(strcmp(seen, expected) == 0);
}

static void start_a_program_plainly(void *unused) {
  (void)unused;
  const int status = system("exit 7");
  REQUIRE(WIFEXITED(status) && WEXITSTATUS(status) == 7);
}
/* NOLINTEND(cert-env33-c, concurrency-mt-unsafe) */

static void start_programs_nested(void *unused) {
  filch_call_with_host_masks(start_programs, unused);
  require_host_masks(unused);
  require_results(unused);
}

static void start_programs_with_host_masks(void *unused) {
  const bool was_pinned = !has_cpus(0, &host_cpus);
  filch_call_with_host_masks(start_programs_nested, unused);
  REQUIRE(is_blocked(SIGTERM) && has_cpus(0, &host_cpus) != was_pinned);
}

Test(fork, system_and_popen_get_the_hosts_masks_on_request) {
  start_pinned_with_a_signal_blocked();
  run_stolen_each_way(start_a_program_plainly, NULL);
  run_stolen_each_way(start_programs_with_host_masks, NULL);
  filch_call_with_host_masks(start_programs, NULL);
  cr_assert_not(is_blocked(SIGTERM));
}

static void note_call(void *was_called) { *(bool *)was_called = true; }

Test(fork, asking_for_the_hosts_masks_starts_nothing) {
  use_default_workers("3");
  bool was_called = false;
  filch_call_with_host_masks(note_call, &was_called);
  cr_assert(was_called && count_worker_threads() == 0);
}

/* ---- After use ---- */

static void work_and_fork_again(void *generations) {
  require_parallel_results(NULL);
  meet_every_worker(NULL);
  REQUIRE(count_worker_threads() == 2);
  uint32_t left = *(const uint32_t *)generations - 1;
  if (left > 0) REQUIRE(passes_in_child(work_and_fork_again, &left));
  require_parallel_results(NULL);
}

Test(fork, each_generation_works_in_parallel) {
  use_default_workers("3");
  work_and_fork_again(&(uint32_t){4});
  AWAIT(count_sleepers(NULL) == 2);
  cr_assert(passes_in_child(work_and_fork_again, &(uint32_t){1}));
}

Test(fork, with_spawns_outstanding) {
  use_default_workers("2");
  decoy busy;
  send_decoy(&busy);
  filch_task(fib) queued;
  filch_spawn(fib, &queued, 10);
  cr_assert(passes_in_child(require_parallel_results, NULL));
  cr_assert_eq(filch_sync(fib, &queued), 55);
  recall_decoy(&busy);
}

static void use_inherited_runtime(void *runtime) {
  REQUIRE(filch_runtime_run(runtime, require_results, NULL) == FILCH_FORKED);
  REQUIRE(filch_runtime_destroy(runtime) == FILCH_FORKED);
  filch_runtime *own = NULL;
  REQUIRE(filch_runtime_create(&(filch_runtime_config){.workers = 2}, &own) == FILCH_OK);
  REQUIRE(filch_runtime_run(own, require_parallel_results, NULL) == FILCH_OK);
  REQUIRE(filch_runtime_destroy(own) == FILCH_OK);
}

static void fork_inside(void *child) {
  meet_every_worker(NULL);
  *(pid_t *)child = fork();
}

Test(fork, an_inherited_runtime_gives_a_status_even_to_a_child_that_was_inside) {
  use_default_workers("2");
  filch_runtime *const runtime = create_runtime((filch_runtime_config){.workers = 3});
  pid_t child = -1;
  const filch_status status = filch_runtime_run(runtime, fork_inside, &child);
  if (child == 0) {
    alarm(50);
    REQUIRE(status == FILCH_OK && filch_worker_count() == 2);
    use_inherited_runtime(runtime);
    require_parallel_results(NULL);
    _exit(0);
  }
  int child_status = -1;
  cr_assert(waitpid(child, &child_status, 0) == child && child_status == 0);
  cr_assert(passes_in_child(use_inherited_runtime, runtime));
  cr_assert_eq(filch_runtime_run(runtime, require_parallel_results, NULL), FILCH_OK);
  cr_assert_eq(filch_runtime_destroy(runtime), FILCH_OK);
}

/* ---- While other threads are busy ---- */

void __asan_init(void) __attribute__((weak)); /* NOLINT(bugprone-reserved-identifier) */

static _Atomic bool should_stop;

static void *spawn_until_stopped(void *unused) {
  while (!atomic_load_explicit(&should_stop, memory_order_relaxed)) require_parallel_results(unused);
  return NULL;
}

static void *create_until_stopped(void *unused) {
  while (!atomic_load_explicit(&should_stop, memory_order_relaxed)) {
    filch_runtime *runtime = NULL;
    REQUIRE(filch_runtime_create(&(filch_runtime_config){.workers = 2, .pinning = FILCH_PIN_ON}, &runtime) == FILCH_OK);
    REQUIRE(filch_runtime_destroy(runtime) == FILCH_OK);
    require_results(unused);
  }
  return NULL;
}

static void fork_beside(void *(*activity)(void *)) {
  if (__asan_init != NULL) cr_skip_test("the sanitizer's own locks do not survive a fork beside other threads");
  use_default_workers("3");
  set_variable("FILCH_PIN", "on");
  const pthread_t others[] = {start_thread(activity, NULL), start_thread(activity, NULL)};
  for (uint32_t round = 0; round < 25; round++) cr_assert(passes_in_child(require_parallel_results, NULL));
  atomic_store_explicit(&should_stop, true, memory_order_relaxed);
  for (size_t i = 0; i < 2; i++) pthread_join(others[i], NULL);
}

Test(fork, while_others_start_the_default_runtime_and_spawn) { fork_beside(spawn_until_stopped); }
Test(fork, while_others_create_and_destroy_runtimes) { fork_beside(create_until_stopped); }
