/* Atomic operations. They race only with plain accesses, and order strands as far as their memory order says. */
#ifndef FILCH_RACES_ATOMICS_H
#define FILCH_RACES_ATOMICS_H

#include "races/access.h"
#include "races/order.h"

/* The upper bits of an order are hints for lock elision. */
static inline bool acquires(int order) {
  return (order & 0xff) != __ATOMIC_RELAXED && (order & 0xff) != __ATOMIC_RELEASE;
}
static inline bool releases(int order) { return (order & 0xff) >= __ATOMIC_RELEASE; }

/* A release comes before the operation, and an acquire after it, so that another thread never sees the value alone. */
static inline void before_write(const volatile void *address, size_t size, int order, uintptr_t caller) {
  check_range(address, size, caller, true, ACCESS_ATOMIC);
  if (releases(order)) filch_race_release(address);
}

static inline void acquire(const volatile void *address, int order) {
  checker *const self = own_checker();
  if (self == NULL || !acquires(order)) return;
  filch_race_acquire(address);
  set_join(&self->branch->known, &self->fenced);
}

/* NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses, readability-non-const-parameter): the
 * sanitizer's names and types. */

#define DEFINE_UPDATE(bits, type, name, operation)                                   \
  type __tsan_atomic##bits##_##name(volatile type *address, type value, int order) { \
    acquire(address, order);                                                         \
    before_write(address, sizeof value, order, CALLER);                              \
    const type old = operation(address, value, __ATOMIC_SEQ_CST);                    \
    acquire(address, order);                                                         \
    return old;                                                                      \
  }

#define DEFINE_ATOMICS(bits, type)                                                                                 \
  type __tsan_atomic##bits##_load(const volatile type *address, int order) {                                       \
    const type value = __atomic_load_n(address, __ATOMIC_SEQ_CST);                                                 \
    acquire(address, order);                                                                                       \
    check_range(address, sizeof value, CALLER, false, ACCESS_ATOMIC);                                              \
    return value;                                                                                                  \
  }                                                                                                                \
  void __tsan_atomic##bits##_store(volatile type *address, type value, int order) {                                \
    before_write(address, sizeof value, order, CALLER);                                                            \
    __atomic_store_n(address, value, __ATOMIC_SEQ_CST);                                                            \
  }                                                                                                                \
  DEFINE_UPDATE(bits, type, exchange, __atomic_exchange_n)                                                         \
  DEFINE_UPDATE(bits, type, fetch_add, __atomic_fetch_add)                                                         \
  DEFINE_UPDATE(bits, type, fetch_sub, __atomic_fetch_sub)                                                         \
  DEFINE_UPDATE(bits, type, fetch_and, __atomic_fetch_and)                                                         \
  DEFINE_UPDATE(bits, type, fetch_or, __atomic_fetch_or)                                                           \
  DEFINE_UPDATE(bits, type, fetch_xor, __atomic_fetch_xor)                                                         \
  DEFINE_UPDATE(bits, type, fetch_nand, __atomic_fetch_nand)                                                       \
  static type compare_exchange##bits(volatile type *address, type expected, type value, int order, int on_failure, \
                                     uintptr_t caller) {                                                           \
    type old = __atomic_load_n(address, __ATOMIC_SEQ_CST);                                                         \
    if (old == expected) {                                                                                         \
      acquire(address, order);                                                                                     \
      before_write(address, sizeof value, order, caller);                                                          \
      (void)__atomic_compare_exchange_n(address, &old, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);          \
    }                                                                                                              \
    acquire(address, old == expected ? order : on_failure);                                                        \
    return old;                                                                                                    \
  }                                                                                                                \
  type __tsan_atomic##bits##_compare_exchange_val(volatile type *address, type expected, type value, int order,    \
                                                  int on_failure) {                                                \
    return compare_exchange##bits(address, expected, value, order, on_failure, CALLER);                            \
  }                                                                                                                \
  int __tsan_atomic##bits##_compare_exchange_strong(volatile type *address, type *expected, type value, int order, \
                                                    int on_failure) {                                              \
    const type old = compare_exchange##bits(address, *expected, value, order, on_failure, CALLER);                 \
    if (old == *expected) return 1;                                                                                \
    *expected = old;                                                                                               \
    return 0;                                                                                                      \
  }                                                                                                                \
  int __tsan_atomic##bits##_compare_exchange_weak(volatile type *address, type *expected, type value, int order,   \
                                                  int on_failure)                                                  \
      __attribute__((alias("__tsan_atomic" #bits "_compare_exchange_strong")));

/* NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses, readability-non-const-parameter) */

#endif
