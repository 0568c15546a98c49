/* A lock for data that one thread uses all the time, and others seldom. Uncontended, its cost is mostly locked
 * instructions, so it is released by a plain store. That store cannot learn of sleepers, so nobody is ever woken: a
 * waiter spins, and then sleeps for short fixed times.
 *
 * Zero is unlocked. As with filch_lock, ThreadSanitizer sees neither the lock nor what is done under it. */
#ifndef FILCH_PLATFORM_SPINLOCK_H
#define FILCH_PLATFORM_SPINLOCK_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "deque/tsan.h"

typedef struct filch_spinlock {
  _Atomic uint32_t is_held;
} filch_spinlock;

static inline bool filch_spinlock_try_to_take(filch_spinlock *lock) {
  return atomic_exchange_explicit(&lock->is_held, 1, memory_order_acquire) == 0; /* Pairs with releasing. */
}

__attribute__((cold)) void filch_spinlock_take_contended(filch_spinlock *lock);

static inline void filch_spinlock_acquire(filch_spinlock *lock) {
  if (!filch_spinlock_try_to_take(lock)) filch_spinlock_take_contended(lock);
  FILCH_TSAN_HIDE();
}

static inline void filch_spinlock_release(filch_spinlock *lock) {
  atomic_store_explicit(&lock->is_held, 0, memory_order_release); /* Pairs with taking. */
  FILCH_TSAN_SHOW();
}

/* Returns once whoever holds the lock now has released it, and acquires what that holder did. It writes nothing. */
void filch_spinlock_await_release(filch_spinlock *lock);

#endif
