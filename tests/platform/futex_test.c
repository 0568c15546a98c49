#include "runtime/platform/futex.h"

#include <criterion/criterion.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <time.h>

#include "runtime/platform/clock.h"
#include "runtime/platform/cpu.h"

static _Atomic uint32_t word;

static int64_t libc_clock_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

Test(clock, is_the_monotonic_one) {
  const int64_t before = libc_clock_ns();
  const int64_t now = filch_clock_ns();
  cr_assert(before <= now && now <= libc_clock_ns());
}

Test(futex, returns_at_once_if_the_word_differs) {
  errno = EDOM;
  const bool in_time = filch_futex_wait(&word, 1, FILCH_NEVER_NS) && filch_futex_wait(&word, 1, FILCH_NEVER_NS - 1);
  cr_assert_eq(errno, EDOM);
  cr_assert(in_time);
}

Test(futex, reports_a_past_deadline_whatever_the_word_holds) {
  const int64_t deadlines[] = {INT64_MIN, -1, 0, filch_clock_ns()};
  for (size_t i = 0; i < sizeof deadlines / sizeof *deadlines; i++) {
    cr_assert_not(filch_futex_wait(&word, 0, deadlines[i]));
    cr_assert_not(filch_futex_wait(&word, 1, deadlines[i]));
  }
}

Test(futex, sleeps_until_the_deadline) {
  const int64_t deadline = filch_clock_ns() + 5000000;
  uint32_t early_returns = 0;
  while (filch_futex_wait(&word, 0, deadline)) early_returns++;
  cr_assert_geq(filch_clock_ns(), deadline);
  cr_assert_lt(early_returns, 10, "it spins");
}

static void *wait_for_word(void *unused) {
  while (atomic_load_explicit(&word, memory_order_relaxed) == 0) filch_futex_wait(&word, 0, FILCH_NEVER_NS);
  return unused;
}

Test(futex, wakes_every_waiter_and_is_no_cancellation_point) {
  pthread_t threads[4];
  for (size_t i = 0; i < 4; i++) {
    cr_assert_eq(pthread_create(&threads[i], NULL, wait_for_word, NULL), 0);
    cr_assert_eq(pthread_cancel(threads[i]), 0);
  }
  atomic_store_explicit(&word, 1, memory_order_relaxed);
  filch_futex_wake(&word, INT32_MAX);
  for (size_t i = 0; i < 4; i++) {
    void *result = NULL;
    cr_assert_eq(pthread_join(threads[i], &result), 0);
    cr_assert_neq(result, PTHREAD_CANCELED);
  }
}

static void ignore_signal(int number) { (void)number; }

static void *wait_once(void *outcome) {
  errno = EDOM;
  const bool is_clean = filch_futex_wait(&word, 0, FILCH_NEVER_NS - 1) && errno == EDOM;
  atomic_store_explicit((atomic_int *)outcome, is_clean ? 1 : -1, memory_order_relaxed);
  return NULL;
}

Test(futex, a_signal_is_no_timeout) {
  cr_assert_eq(sigaction(SIGUSR1, &(struct sigaction){.sa_handler = ignore_signal}, NULL), 0);
  atomic_int outcome = 0;
  pthread_t thread;
  cr_assert_eq(pthread_create(&thread, NULL, wait_once, &outcome), 0);
  while (atomic_load_explicit(&outcome, memory_order_relaxed) == 0) {
    pthread_kill(thread, SIGUSR1);
    filch_cpu_yield();
  }
  cr_assert_eq(pthread_join(thread, NULL), 0);
  cr_assert_eq(atomic_load_explicit(&outcome, memory_order_relaxed), 1);
}

Test(futex, wake_does_not_touch_the_word) {
  void *forbidden = mmap(NULL, sizeof word, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  cr_assert_neq(forbidden, MAP_FAILED);
  errno = EDOM;
  filch_futex_wake(forbidden, 1);
  cr_assert_eq(errno, EDOM);
  munmap(forbidden, sizeof word);
}
