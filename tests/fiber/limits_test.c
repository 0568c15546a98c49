/* Fibers at the limits of the process. */
#include <criterion/criterion.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "tests/fiber/fixture.h"
#include "tests/support/child.h"
#include "tests/support/latch.h"
#include "tests/support/stealing.h"
#include "tests/support/threads.h"

TestSuite(limits, .timeout = 120);

static bool is_old_kernel;
static _Atomic int trims, polls;
static _Atomic bool are_threads_refused;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming) */
int __real_madvise(void *start, size_t size, int advice);
int __wrap_madvise(void *start, size_t size, int advice);
int __wrap_madvise(void *start, size_t size, int advice) {
  trims += advice == MADV_DONTNEED;
  return is_old_kernel && advice != MADV_NOHUGEPAGE ? -1 : __real_madvise(start, size, advice);
}

int __real_ppoll(struct pollfd *descriptors, nfds_t count, const struct timespec *timeout, const sigset_t *mask);
int __wrap_ppoll(struct pollfd *descriptors, nfds_t count, const struct timespec *timeout, const sigset_t *mask);
int __wrap_ppoll(struct pollfd *descriptors, nfds_t count, const struct timespec *timeout, const sigset_t *mask) {
  polls++;
  return __real_ppoll(descriptors, count, timeout, mask);
}

int __real_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument);
int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument);
int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument) {
  if (!are_threads_refused) return __real_pthread_create(thread, attributes, run, argument);
  nap_us(1000); /* Long enough for a helper to see that a start is being tried. */
  return EAGAIN;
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
  filch_future *const second_reader = start(pool, await_input, ends); /* It takes no descriptor. */
  let_all_suspend(pool);
  close(last);
  cr_assert_eq(filch_fiber_start(late, do_nothing, NULL, NULL), FILCH_NO_DESCRIPTOR);
  close(last - 1);
  cr_assert_eq(finish(start(late, do_nothing, NULL)), 0);
  cr_assert_eq(write(ends[1], "x", 1), 1);
  cr_assert(finish(reader) == 0 && finish(second_reader) == 0);
}

typedef struct server {
  int requests[2];
  filch_channel *replies;
} server;

static int serve(void *argument) {
  server *const own = argument;
  while (await_input(own->requests) == FILCH_OK) {
    if (read(own->requests[0], &(char){0}, 1) == 1) OK(filch_channel_try_put(own->replies, &(int){1}));
  }
  return 0;
}

/* Each waiter that wakes polls the descriptor. */
Test(limits, an_event_wakes_only_a_few_of_a_descriptors_waiters) {
  enum { WAITERS = 900, EVENTS = 20 };
  filch_pool *const pool = pool_of(2);
  server own = {.replies = channel_of(1)};
  cr_assert_eq(pipe2(own.requests, O_NONBLOCK), 0);
  for (int i = 0; i < WAITERS; i++) OK(filch_fiber_start(pool, serve, &own, NULL));
  AWAIT(polls >= WAITERS && workers_rest());
  polls = 0;
  for (int i = 0; i < EVENTS; i++) CHECK(write(own.requests[1], "x", 1) == 1 && get_one(own.replies) == 0);
  AWAIT(workers_rest());
  cr_assert_lt(polls, 10 * EVENTS);
}

#if defined(__x86_64__) || defined(__aarch64__)
static int yield_for_ever(void *turns) {
  for (; filch_fiber_yield() == FILCH_OK; ++*(int *)turns) continue;
  return 1;
}

/* The clock may need a system call on some machines. */
static int yield_without_system_calls(void *pool) {
  int turns = 0;
  OK(filch_fiber_start(pool, yield_for_ever, &turns, NULL));
  while (turns < 1000) OK(filch_fiber_yield());
  struct sock_filter rules[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
                                BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 2, 0),
                                BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_clock_gettime, 1, 0),
                                BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
                                BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  const struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
  CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
  for (const int end = turns + 1000; turns < end;) OK(filch_fiber_yield());
  _exit(0);
}

static void switch_under_filter(void *unused) {
  filch_pool *const pool = pool_of(1);
  _exit(1 + do_nothing(unused) + finish(start(pool, yield_without_system_calls, pool)));
}

Test(limits, a_switch_makes_no_system_call) { cr_assert(passes_in_child(switch_under_filter, NULL)); }
#endif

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

static int meet(void *barrier) { return pthread_barrier_wait(barrier) > 0; }

static filch_channel *burst_gate;

static int note_stack_and_wait(void *address) { return note_stack(address) + (get_one(burst_gate) != FILCH_CLOSED); }

static bool is_resident(const void *address) {
  const uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
  unsigned char state = 0;
  CHECK(mincore((void *)((uintptr_t)address / page * page), 1, &state) == 0);
  return state & 1;
}

Test(limits, a_bursts_stacks_are_given_back_while_another_fiber_lives) {
  enum { FIBERS = 300 };
  filch_pool *const pool = pool_of(1);
  OK(filch_fiber_start(pool, sleep_forever, NULL, NULL));
  burst_gate = channel_of(1);
  void *addresses[FIBERS];
  for (size_t i = 0; i < FIBERS; i++) OK(filch_fiber_start(pool, note_stack_and_wait, &addresses[i], NULL));
  let_all_suspend(pool);
  for (size_t i = 0; i < FIBERS; i++) cr_assert(is_resident(addresses[i]));
  OK(filch_channel_close(burst_gate));
  for (size_t i = 0; i < FIBERS; i++) AWAIT(!is_resident(addresses[i]));
  cr_assert_eq(stop_and_count_interrupted(pool), 1);
}

Test(limits, carriers_retire_from_an_elastic_pool) {
  filch_pool *pool = NULL;
  OK(filch_pool_create(&(filch_pool_config){.max_workers = 3, .idle_ns = 100000}, &pool));
  for (int round = 0; round < 3; round++) {
    pthread_barrier_t all_are_running;
    pthread_barrier_init(&all_are_running, NULL, 3);
    for (int i = 0; i < 3; i++) OK(filch_fiber_start(pool, meet, &all_are_running, NULL));
    OK(filch_pool_wait(pool));
    AWAIT(count_worker_threads() == 3); /* A worker, a carrier and the reactor. */
  }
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

static int fork_and_return(void *child) {
  *(pid_t *)child = fork();
  return 0;
}

static int await_fiber_that_forks(void *pool) {
  pid_t child = -1;
  filch_future *const future = start(pool, fork_and_return, &child);
  const filch_status outcome = filch_future_wait(future, NULL);
  if (child == 0) _exit(outcome != FILCH_FORKED);
  int status = -1;
  CHECK(finish(future) == 0 && waitpid(child, &status, 0) == child);
  return status;
}

static int await_it_as_task(void *pool) { return await_fiber_that_forks(*(void **)pool); }

static int await_it_in_group(void *pool) {
  filch_group group;
  filch_group_init(&group);
  filch_group_spawn(&group, await_it_as_task, (void *)&pool, sizeof pool);
  return (int)filch_group_wait(&group, NULL);
}

Test(limits, a_fiber_that_forks_returns_to_the_waiter_that_ran_it) {
  filch_pool *const pool = pool_of(1);
  cr_assert_eq(finish(submit(pool, await_fiber_that_forks, pool)), 0);
  cr_assert_eq(finish(start(pool, await_it_in_group, pool)), 0);
}

typedef struct starved_chain {
  filch_pool *pool;
  latch is_over;
} starved_chain;

static int outlast_chain(void *argument) {
  latch_wait(&((starved_chain *)argument)->is_over);
  return 0;
}

static int await_job_behind_blockers(void *argument) {
  starved_chain *const own = argument;
  are_threads_refused = true;
  for (int i = 0; i < 8; i++) OK(filch_pool_execute(own->pool, outlast_chain, own));
  return finish(submit(own->pool, do_nothing, NULL));
}

static int await_starved_fiber(void *argument) {
  starved_chain *const own = argument;
  return finish(start(own->pool, await_job_behind_blockers, own));
}

Test(limits, a_nested_wait_finishes_although_each_submit_tries_in_vain_to_start_a_worker) {
  starved_chain own = {.is_over = LATCH_CLOSED};
  OK(filch_pool_create(&(filch_pool_config){.workers = 1, .max_workers = 8, .queue_capacity = FILCH_UNBOUNDED},
                       &own.pool));
  filch_future *const top = submit(own.pool, await_starved_fiber, &own);
  AWAIT(are_threads_refused);
  while (filch_future_wait_until(top, filch_deadline_after(10000000), NULL) == FILCH_TIMED_OUT) {
    OK(filch_pool_execute(own.pool, do_nothing, NULL));
  }
  cr_assert_eq(finish(top), 0);
  latch_open(&own.is_over);
  OK(filch_pool_destroy(own.pool));
}
