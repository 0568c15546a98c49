#include <signal.h>

#include "runtime/platform/stack.h"
#include "tests/fiber/fixture.h"
#include "tests/host/ways.h"

enum { FIBER_STACK_SIZE = 256 * 1024, FRAME_SIZE = 4000, MUSL_THREAD_STACK_SIZE = 128 * 1024 };

__attribute__((noinline)) static int descend(int depth) {
  volatile char frame[FRAME_SIZE];
  __asm__ volatile("" : : "r"(frame) : "memory"); /* Or clang keeps only the byte that is used. */
  frame[0] = 1;
  return depth == 0 ? 0 : descend(depth - 1) + frame[0];
}

static char *volatile first_frame;

/* The fault must lie just below the fiber's own stack. */
static void on_fault(int signal, siginfo_t *fault, void *context) {
  (void)signal, (void)context;
  const ptrdiff_t depth = first_frame - (char *)fault->si_addr;
  _exit(depth > FIBER_STACK_SIZE - 2 * FRAME_SIZE && depth < FIBER_STACK_SIZE + 2 * FRAME_SIZE ? 0 : 1);
}

static int overflow(void *unused) {
  static char handler_stack[65536];
  sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack}, NULL);
  sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK}, NULL);
  first_frame = __builtin_frame_address(0);
  return descend(2 * FIBER_STACK_SIZE / FRAME_SIZE) + do_nothing(unused);
}

static void overflow_a_fiber(void *unused) {
  filch_pool *const pool = pool_of(1);
  OK(filch_fiber_configure(pool, &(filch_fiber_config){.stack_size = FIBER_STACK_SIZE}));
  (void)finish(start(pool, overflow, unused));
  _exit(1);
}

CASE(a_fibers_stack_has_a_guard) { CHECK(passes_in_child(overflow_a_fiber, NULL)); }

static void use_a_megabyte(void *unused) { REQUIRE(descend(256) == 256 + do_nothing(unused)); }

static int use_a_megabyte_in_a_job(void *unused) {
  use_a_megabyte(unused);
  return 0;
}

static void *start_everything(void *unused) {
  require_parallel_results(unused);
  run_on_thief(use_a_megabyte, unused);
  filch_pool *const pool = pool_of(2);
  CHECK(finish(submit(pool, use_a_megabyte_in_a_job, unused)) == 0 && finish(start(pool, do_nothing, unused)) == 0);
  OK(filch_pool_destroy(pool));
  return unused;
}

static void start_from_a_small_thread(void *unused) {
  use_default_workers("2");
  pthread_attr_t attributes;
  pthread_t thread;
  CHECK(pthread_attr_init(&attributes) == 0 && pthread_attr_setstacksize(&attributes, MUSL_THREAD_STACK_SIZE) == 0);
  CHECK(pthread_create(&thread, &attributes, start_everything, unused) == 0 && pthread_join(thread, NULL) == 0);
}

CASE(a_small_thread_starts_workers_with_large_stacks) { CHECK(passes_in_child(start_from_a_small_thread, NULL)); }

/* The checked build would stop a program that went beyond the stack that it is told of. */
CASE(the_main_stack_includes_its_room_to_grow) {
  const filch_stack stack = filch_stack_of_this_thread();
  const uintptr_t room = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)stack.lowest;
  CHECK(room < stack.size && room > (size_t)1 << 20);
}
