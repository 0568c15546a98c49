#include "runtime/platform/lock.h"

#include "deque/tsan.h"
#include "runtime/platform/clock.h"
#include "runtime/platform/cpu.h"
#include "runtime/platform/futex.h"

enum { UNLOCKED = 0, LOCKED = 1, LOCKED_WITH_SLEEPERS = 2 };

/* A few microseconds: longer than a critical section, and far shorter than a sleep and a wake-up. */
enum { SPINS = 100 };

static bool try_to_take(filch_lock *lock) {
  uint32_t expected = UNLOCKED;
  /* Acquire pairs with filch_lock_release(). */
  return atomic_compare_exchange_strong_explicit(&lock->word, &expected, LOCKED, memory_order_acquire,
                                                 memory_order_relaxed);
}

__attribute__((noinline, cold)) static void acquire_contended(filch_lock *lock) {
  for (uint32_t spin = 0; spin < SPINS; spin++) {
    filch_cpu_relax();
    if (atomic_load_explicit(&lock->word, memory_order_relaxed) == UNLOCKED && try_to_take(lock)) return;
  }
  /* A thread that wakes cannot tell whether others still sleep, so it keeps the mark. Acquire pairs with
   * filch_lock_release(). */
  while (atomic_exchange_explicit(&lock->word, LOCKED_WITH_SLEEPERS, memory_order_acquire) != UNLOCKED) {
    filch_futex_wait(&lock->word, LOCKED_WITH_SLEEPERS, FILCH_NEVER_NS);
  }
}

/* What is done under a lock is the library's own business, so ThreadSanitizer sees neither it nor the lock. */
bool filch_lock_try_acquire(filch_lock *lock) {
  if (!try_to_take(lock)) return false;
  FILCH_TSAN_HIDE();
  return true;
}

void filch_lock_acquire(filch_lock *lock) {
  if (!try_to_take(lock)) acquire_contended(lock);
  FILCH_TSAN_HIDE();
}

void filch_lock_release(filch_lock *lock) {
  _Atomic uint32_t *word = &lock->word;
  /* The last touch, since the next holder may free the lock. Release pairs with both ways to acquire. */
  if (atomic_exchange_explicit(word, UNLOCKED, memory_order_release) == LOCKED_WITH_SLEEPERS) filch_futex_wake(word, 1);
  FILCH_TSAN_SHOW();
}
