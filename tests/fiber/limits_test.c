/* Fibers at the limits of the process. */
#include <criterion/criterion.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "tests/fiber/fixture.h"
#include "tests/support/child.h"

TestSuite(limits, .timeout = 120);

static bool is_old_kernel;
static _Atomic int trims;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming) */
int __real_madvise(void *start, size_t size, int advice);
int __wrap_madvise(void *start, size_t size, int advice);
int __wrap_madvise(void *start, size_t size, int advice) {
  trims += advice == MADV_DONTNEED;
  return is_old_kernel && advice != MADV_NOHUGEPAGE ? -1 : __real_madvise(start, size, advice);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming) */

static uint64_t stop_and_count_interrupted(filch_pool *pool) {
  filch_pool_stats stats;
  let_all_suspend(pool);
  OK(filch_pool_shutdown_now(pool));
  OK(filch_pool_wait(pool));
  OK(filch_pool_snapshot(pool, &stats));
  OK(filch_pool_destroy(pool));
  return stats.failed;
}

Test(limits, twenty_five_thousand_are_alive_at_once_even_with_two_mappings_each) {
  is_old_kernel = true;
  filch_pool *const pool = pool_of(1);
  for (int i = 0; i < 25000; i++) OK(filch_fiber_start(pool, sleep_forever, NULL, NULL));
  cr_assert_eq(stop_and_count_interrupted(pool), 25000);
}

static void exhaust_stacks(filch_pool *pool) {
  uint64_t started = 0;
  filch_status status = FILCH_OK;
  while ((status = filch_fiber_start(pool, sleep_forever, NULL, NULL)) == FILCH_OK) started++;
  cr_assert_eq(status, FILCH_NO_STACK);
  cr_assert_gt(started, 0);
  cr_assert_eq(stop_and_count_interrupted(pool), started);
}

Test(limits, address_space_runs_out) {
  filch_pool *const pool = pool_of(1);
  OK(filch_fiber_configure(pool, &(filch_fiber_config){.stack_size = (size_t)1 << 30}));
  const rlim_t limit = (rlim_t)8 << 30;
  cr_assert_eq(setrlimit(RLIMIT_AS, &(struct rlimit){limit, limit}), 0);
  exhaust_stacks(pool);
}

Test(limits, mappings_run_out) {
  is_old_kernel = true;
  enum { PAGE = 65536, MOST_MAPPINGS = 2000000 };
  filch_pool *const pool = pool_of(1);
  CHECK(finish(start(pool, do_nothing, NULL)) == 0);
  char *const pages =
      mmap(NULL, (size_t)PAGE * MOST_MAPPINGS, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  cr_assert_neq(pages, MAP_FAILED);
  size_t page = 0;
  while (page < MOST_MAPPINGS && mprotect(pages + page * PAGE, PAGE, PROT_READ) == 0) page += 2;
  if (page == MOST_MAPPINGS) cr_skip_test("this system allows too many mappings");
  munmap(pages, (size_t)PAGE * 40);
  exhaust_stacks(pool);
}

static int await_input(void *descriptor) { return (int)filch_fiber_wait_fd(*(int *)descriptor, POLLIN, FOREVER); }

Test(limits, descriptors_run_out) {
  filch_pool *const pool = pool_of(1);
  filch_pool *const late = pool_of(1);
  int ends[2];
  cr_assert_eq(pipe(ends), 0);
  filch_future *const reader = start(pool, await_input, ends);
  cr_assert_eq(setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, 64}), 0);
  int last = -1;
  for (int copy = 0; copy >= 0; copy = dup(ends[0])) last = copy;
  cr_assert_eq(finish(start(pool, await_input, ends)), FILCH_NO_DESCRIPTOR);
  close(last);
  cr_assert_eq(filch_fiber_start(late, do_nothing, NULL, NULL), FILCH_NO_DESCRIPTOR);
  close(last - 1);
  cr_assert_eq(finish(start(late, do_nothing, NULL)), 0);
  cr_assert_eq(write(ends[1], "x", 1), 1);
  cr_assert_eq(finish(reader), 0);
}

enum { STACK_SIZE = 1 << 20, FRAME_SIZE = 60000 };
static char *volatile first_frame;

/* The fault must lie just below the fiber's own stack. */
static void on_fault(int signal, siginfo_t *fault, void *context) {
  (void)signal, (void)context;
  const ptrdiff_t depth = first_frame - (char *)fault->si_addr;
  _exit(depth > STACK_SIZE - 8192 && depth < STACK_SIZE + 2 * FRAME_SIZE ? 0 : 1);
}

__attribute__((noinline)) static int descend(int depth) {
  volatile char frame[FRAME_SIZE];
  frame[0] = 1;
  return depth == 0 ? 0 : descend(depth - 1) + frame[0];
}

static int overflow(void *unused) {
  static char handler_stack[65536];
  sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack}, NULL);
  sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK}, NULL);
  first_frame = __builtin_frame_address(0);
  OK(filch_fiber_sleep(10000000));
  return descend(1000) + do_nothing(unused);
}

static void overflow_beside_neighbours(void *unused) {
  filch_pool *const pool = pool_of(1);
  OK(filch_fiber_configure(pool, &(filch_fiber_config){.stack_size = STACK_SIZE}));
  OK(filch_fiber_start(pool, sleep_forever, NULL, NULL));
  filch_future *const doomed = start(pool, overflow, unused);
  for (int i = 0; i < 4; i++) OK(filch_fiber_start(pool, sleep_forever, NULL, NULL));
  (void)finish(doomed);
  _exit(1);
}

Test(limits, an_overflow_hits_the_guard) {
  cr_assert(passes_in_child(overflow_beside_neighbours, NULL));
  is_old_kernel = true;
  cr_assert(passes_in_child(overflow_beside_neighbours, NULL));
}

Test(limits, an_idle_pool_gives_its_stacks_pages_back) {
  filch_pool *const pool = pool_of(1);
  filch_channel *const gate = channel_of(1);
  OK(filch_channel_close(gate));
  CHECK(finish(start(pool, get_one, gate)) == FILCH_CLOSED);
  while (trims == 0) OK(filch_fiber_sleep(10000000));
  filch_channel *const second_gate = channel_of(1);
  for (int i = 0; i < 200; i++) OK(filch_fiber_start(pool, get_one, second_gate, NULL));
  OK(filch_channel_close(second_gate));
  while (trims < 3) OK(filch_fiber_sleep(10000000));
  cr_assert_eq(finish(start(pool, get_one, gate)), FILCH_CLOSED);
}

static int note_stack(void *address) {
  *(void **)address = __builtin_frame_address(0);
  return 0;
}

Test(limits, a_stack_is_reused) {
  filch_pool *const pool = pool_of(1);
  void *addresses[2];
  for (size_t i = 0; i < 2; i++) {
    cr_assert_eq(finish(start(pool, note_stack, &addresses[i])), 0);
    let_all_suspend(pool);
  }
  cr_assert_eq(addresses[0], addresses[1]);
}

static void use_inherited_pool(void *pool) {
  REQUIRE(filch_fiber_start(pool, do_nothing, NULL, NULL) == FILCH_FORKED && filch_fiber_sleep(1000) == FILCH_OK);
}

static int fork_and_sleep(void *pool) {
  return passes_in_child(use_inherited_pool, pool) ? (int)filch_fiber_sleep(1000) : -1;
}

Test(limits, a_fiber_may_fork) {
  filch_pool *const pool = pool_of(1);
  cr_assert_eq(finish(start(pool, fork_and_sleep, pool)), 0);
}
