/* The application keeps its signals, and waits survive them. */
#include <errno.h>
#include <signal.h>

#include "tests/host/ways.h"
#include "tests/support/runtimes.h"

TestSuite(signal, .timeout = 60);

static void require_worker_mask(void *unused) {
  (void)unused;
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, NULL, &blocked);
  const int asynchronous[] = {SIGHUP, SIGINT, SIGTERM, SIGUSR1, SIGALRM, SIGCHLD, SIGWINCH, SIGRTMIN, SIGRTMAX};
  const int spared[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGPROF};
  for (size_t i = 0; i < sizeof asynchronous / sizeof(int); i++) REQUIRE(sigismember(&blocked, asynchronous[i]) == 1);
  for (size_t i = 0; i < sizeof spared / sizeof(int); i++) REQUIRE(sigismember(&blocked, spared[i]) == 0);
}

static void check_masks(void *unused) { run_stolen_each_way(require_worker_mask, unused); }

Test(signal, workers_block_the_same_whatever_their_starter_blocks) {
  sigset_t starters[2];
  sigfillset(&starters[0]);
  sigemptyset(&starters[1]);
  for (size_t i = 0; i < 2; i++) {
    pthread_sigmask(SIG_SETMASK, &starters[i], NULL);
    (void)run_on_workers(2, check_masks, NULL);
    sigset_t after;
    pthread_sigmask(SIG_BLOCK, NULL, &after);
    cr_assert_eq(sigismember(&after, SIGINT), i == 0);
    cr_assert_eq(sigismember(&after, SIGPROF), i == 0);
  }
}

static void terminate_process(void *unused) {
  (void)unused;
  REQUIRE(kill(getpid(), SIGTERM) == 0);
}

/* In a child, where the test framework has no thread that could take the signal. */
static void wait_for_signals(void *unused) {
  require_parallel_results(unused);
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, NULL);
  for (size_t way = 0; way < WAYS; way++) {
    run_stolen(way, terminate_process, unused);
    meet_every_worker(unused);
    int received = 0;
    REQUIRE(sigwait(&signals, &received) == 0 && received == SIGTERM);
  }
}

Test(signal, one_that_is_blocked_after_the_start_reaches_sigwait) {
  use_default_workers("4");
  cr_assert(passes_in_child(wait_for_signals, NULL));
}

static void write_to_closed_pipe(void *unused) {
  int ends[2];
  REQUIRE(pipe(ends) == 0 && close(ends[0]) == 0);
  REQUIRE(write(ends[1], "", 1) == -1 && errno == EPIPE && close(ends[1]) == 0);
  filch_call_with_host_masks(require_results, unused);
}

static void break_pipes_on_workers(void *unused) {
  REQUIRE(signal(SIGPIPE, SIG_DFL) != SIG_ERR);
  run_stolen_each_way(write_to_closed_pipe, unused);
}

Test(signal, a_broken_pipe_does_not_kill_a_later_call_with_the_hosts_masks) {
  use_default_workers("2");
  cr_assert(passes_in_child(break_pipes_on_workers, NULL));
}

/* ---- Interrupted sleep ---- */

static _Atomic uint32_t handled;

static void count_signal(int signal_number) {
  (void)signal_number;
  atomic_fetch_add_explicit(&handled, 1, memory_order_relaxed);
}

static void interrupt(pid_t thread) {
  const uint32_t before = atomic_load_explicit(&handled, memory_order_relaxed);
  REQUIRE(tgkill(getpid(), thread, SIGPROF) == 0);
  AWAIT(atomic_load_explicit(&handled, memory_order_relaxed) != before);
}

static void interrupt_all_sleepers(void *is_finished) {
  pid_t threads[4] = {getpid()};
  REQUIRE(list_worker_threads(threads + 1, 3) == 3);
  for (size_t i = 0; i < 40; i++) {
    AWAIT(count_sleepers(NULL) == 3);
    if (threads[i % 4] != gettid()) interrupt(threads[i % 4]);
  }
  AWAIT(threads_rest(threads, 1));
  *(bool *)is_finished = true;
}

Test(signal, joiners_and_idle_workers_sleep_on_after_a_handler) {
  use_default_workers("4");
  cr_assert_eq(sigaction(SIGPROF, &(struct sigaction){.sa_handler = count_signal}, NULL), 0);
  for (size_t way = 0; way < WAYS; way++) {
    bool is_finished = false;
    errno = EDOM;
    run_stolen(way, interrupt_all_sleepers, &is_finished);
    const int errno_after = errno;
    cr_assert(is_finished);
    cr_assert_eq(errno_after, EDOM);
  }
  meet_every_worker(NULL);
}
