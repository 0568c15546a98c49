/* Real-time threads, to which a yield gives nothing, and which keep others from a CPU for as long as they like. */
#include <signal.h>

#include "tests/host/crowd.h"
#include "tests/host/sandbox.h"
#include "tests/support/cpus.h"

static bool become_real_time(void) { return sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){1}) == 0; }

static void require_real_time(void *unused) {
  (void)unused;
  if (!become_real_time()) _exit(1);
}

static void set_up(void) {
  skip_hwloc_plugins();
  use_default_workers("2");
  if (!passes_in_child(require_real_time, NULL)) cr_skip_test("needs real-time scheduling");
}

TestSuite(real_time, .init = set_up, .timeout = 60);

static void exit_beside_an_ordinary_worker(void *unused) {
  keep_to_cpu(nth_own_cpu(0));
  meet_every_worker(unused);
  AWAIT(count_sleepers(NULL) == 1);
  REQUIRE(become_real_time());
  kill_for_yield_of_this_thread();
  exit(0); /* NOLINT(concurrency-mt-unsafe): it is the subject. */
}

Test(real_time, exit_sleeps_while_it_waits_for_a_worker) {
  cr_assert(passes_in_child(exit_beside_an_ordinary_worker, NULL));
}

/* ---- A worker whose core is held ---- */

static pid_t worker;
static int held_cpu;
static _Atomic bool is_held;

static void judge_as_the_worker_ends(void *unused) {
  (void)unused;
  _exit(has_only_cpu(0, held_cpu));
}

static void note_worker(void *unused) {
  (void)unused;
  worker = gettid();
  pthread_key_t key;
  REQUIRE(pthread_key_create(&key, judge_as_the_worker_ends) == 0 && pthread_setspecific(key, &worker) == 0);
}

/* The worker can only go by leaving the core, unless the kernel throttles this thread. */
static void *hold_core_until_the_worker_leaves(void *unused) {
  keep_to_cpu(held_cpu);
  REQUIRE(become_real_time());
  is_held = true;
  for (cpu_set_t cpus; sched_getaffinity(worker, sizeof cpus, &cpus) == 0;) {
    if (!CPU_ISSET((size_t)held_cpu, &cpus)) _exit(0);
  }
  _exit(1);
  return unused;
}

/* It follows the library's destructor, so the exit waits for the verdict of the thread above. */
static ssize_t block_at_final_flush(void *unused, const char *text, size_t size) {
  (void)unused, (void)text, (void)size;
  while (pause() != 0) continue;
  return 0;
}

static void exit_while_a_core_is_held(void *spares_threads) {
  const int cpus[] = {nth_own_cpu(0), nth_own_cpu(1)};
  set_variable("FILCH_WORKERS", "all");
  if (filch_worker_count() < 2) return; /* Under a quota. */
  run_on_thief(note_worker, NULL);
  AWAIT(count_sleepers(NULL) == 1);
  const cpu_set_t seat = cpus_of(worker);
  REQUIRE(CPU_COUNT(&seat) == 1);
  held_cpu = cpus[CPU_ISSET((size_t)cpus[1], &seat) != 0];
  keep_to_cpu(cpus[held_cpu == cpus[0]]);
  (void)start_thread(hold_core_until_the_worker_leaves, NULL);
  AWAIT(is_held);
  FILE *const stream = fopencookie(NULL, "w", (cookie_io_functions_t){.write = block_at_final_flush});
  REQUIRE(stream != NULL && fputc('.', stream) == '.');
  sigset_t signals;
  sigemptyset(&signals);
  if (*(const bool *)spares_threads) sigaddset(&signals, SIGUSR1);
  pthread_sigmask(SIG_SETMASK, &signals, NULL);
  exit(1); /* NOLINT(concurrency-mt-unsafe): it is the subject. */
}

Test(real_time, exit_moves_a_worker_off_a_core_that_is_held) {
  if (count_cpus_of(0) < 2) cr_skip_test("needs two CPUs");
  cpu_set_t two = set_of_cpu(nth_own_cpu(0));
  CPU_SET((size_t)nth_own_cpu(1), &two);
  cr_assert_eq(sched_setaffinity(0, sizeof two, &two), 0);
  cr_assert(passes_in_child(exit_while_a_core_is_held, &(bool){false}));
  cr_assert(passes_in_child(exit_while_a_core_is_held, &(bool){true}));
}
