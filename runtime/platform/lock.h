/* A mutex of one word that needs no set-up or clean-up: zero is unlocked. It spins briefly, and then sleeps.
 *
 * The lock and its critical sections are hidden from ThreadSanitizer. Otherwise the order that the library's locking
 * creates would hide races in the user's code. */
#ifndef FILCH_PLATFORM_LOCK_H
#define FILCH_PLATFORM_LOCK_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "deque/tsan.h"
#include "runtime/platform/futex.h"

enum { FILCH_UNLOCKED = 0, FILCH_LOCKED = 1, FILCH_LOCKED_WITH_SLEEPERS = 2 };

typedef struct filch_lock {
  _Atomic uint32_t word;
} filch_lock;

static inline bool filch_lock_try_to_take(filch_lock *lock) {
  uint32_t expected = FILCH_UNLOCKED;
  /* Acquire pairs with filch_lock_release(). */
  return atomic_compare_exchange_strong_explicit(&lock->word, &expected, FILCH_LOCKED, memory_order_acquire,
                                                 memory_order_relaxed);
}

__attribute__((cold)) void filch_lock_take_contended(filch_lock *lock);

static inline void filch_lock_acquire(filch_lock *lock) {
  if (!filch_lock_try_to_take(lock)) filch_lock_take_contended(lock);
  FILCH_TSAN_HIDE();
}

/* Only a hint. Unlike a failed attempt, it does not take the cache line away from the holder. */
static inline bool filch_lock_seems_taken(const filch_lock *lock) {
  return atomic_load_explicit(&lock->word, memory_order_relaxed) != FILCH_UNLOCKED;
}

static inline bool filch_lock_try_to_acquire(filch_lock *lock) {
  if (!filch_lock_try_to_take(lock)) return false;
  FILCH_TSAN_HIDE();
  return true;
}

static inline void filch_lock_release(filch_lock *lock) {
  _Atomic uint32_t *const word = &lock->word;
  /* This is the last access to the lock, since the next holder may free it. Release pairs with every acquisition. */
  const uint32_t held = atomic_exchange_explicit(word, FILCH_UNLOCKED, memory_order_release);
  if (__builtin_expect(held == FILCH_LOCKED_WITH_SLEEPERS, 0)) filch_futex_wake(word, 1);
  FILCH_TSAN_SHOW();
}

#endif
