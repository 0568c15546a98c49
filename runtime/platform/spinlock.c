#include "runtime/platform/spinlock.h"

#include "runtime/platform/clock.h"
#include "runtime/platform/cpu.h"
#include "runtime/platform/futex.h"

/* If the lock is still held after the spin, its holder has probably been preempted. The waiter then sleeps, since a
 * yield would not give the CPU to a holder of lower priority. */
enum { SPINS = 500, NAP_NS = 50000 };

void filch_spinlock_take_contended(filch_spinlock *lock) {
  for (;;) {
    for (uint32_t spin = 0; spin < SPINS; spin++) {
      filch_cpu_relax();
      if (atomic_load_explicit(&lock->is_held, memory_order_relaxed) == 0 && filch_spinlock_try_to_take(lock)) return;
    }
    (void)filch_futex_wait(&lock->is_held, 1, filch_clock_ns() + NAP_NS);
  }
}

void filch_spinlock_await_release(filch_spinlock *lock) {
  /* Pairs with releasing. */
  for (uint32_t spin = 1; atomic_load_explicit(&lock->is_held, memory_order_acquire) != 0; spin++) {
    filch_cpu_relax();
    if (spin % SPINS == 0) (void)filch_futex_wait(&lock->is_held, 1, filch_clock_ns() + NAP_NS);
  }
}
