/* A word through which one thread hands something to another, which sleeps until then. */
#ifndef FILCH_PLATFORM_HANDSHAKE_H
#define FILCH_PLATFORM_HANDSHAKE_H

#include "runtime/platform/clock.h"
#include "runtime/platform/futex.h"

static inline void filch_handshake_set(_Atomic uint32_t *word, uint32_t value) {
  atomic_store_explicit(word, value, memory_order_release); /* Pairs with the load below. */
  filch_futex_wake(word, INT32_MAX);
}

/* Returns the first value that differs. */
static inline uint32_t filch_handshake_await_change(_Atomic uint32_t *word, uint32_t from) {
  for (;;) {
    const uint32_t value = atomic_load_explicit(word, memory_order_acquire); /* Pairs with the store above. */
    if (value != from) return value;
    (void)filch_futex_wait(word, from, FILCH_NEVER_NS);
  }
}

#endif
