#include "runtime/platform/lock.h"

#include "runtime/platform/clock.h"
#include "runtime/platform/cpu.h"

/* A few microseconds: longer than a critical section, and far shorter than a sleep and a wake-up. */
enum { SPINS = 100 };

void filch_lock_take_contended(filch_lock *lock) {
  for (uint32_t spin = 0; spin < SPINS; spin++) {
    filch_cpu_relax();
    if (atomic_load_explicit(&lock->word, memory_order_relaxed) == FILCH_UNLOCKED && filch_lock_try_to_take(lock))
      return;
  }
  /* A thread that wakes cannot tell whether others still sleep, so it leaves the lock marked as having sleepers.
   * Acquire pairs with filch_lock_release(). */
  while (atomic_exchange_explicit(&lock->word, FILCH_LOCKED_WITH_SLEEPERS, memory_order_acquire) != FILCH_UNLOCKED) {
    filch_futex_wait(&lock->word, FILCH_LOCKED_WITH_SLEEPERS, FILCH_NEVER_NS);
  }
}
