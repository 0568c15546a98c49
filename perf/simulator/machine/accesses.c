/* The functions that gcc's -fsanitize=thread calls for each memory access, and those that instrument.h adds.
 *
 * Only one simulated thread runs at a time, so plain operations are atomic, and all are sequentially consistent. */
#include <string.h>

#include "perf/simulator/machine/cache.h"

#define HOOK(name) __tsan_##name

void HOOK(init)(void) {}

#define PLAIN_HOOKS(bytes)                                                                               \
  void HOOK(read##bytes)(const void *address) { sim_cache_plain_access(address, SIM_LOAD, SIM_CALLER); } \
  void HOOK(write##bytes)(const void *address) { sim_cache_plain_access(address, SIM_STORE, SIM_CALLER); }

PLAIN_HOOKS(1)
PLAIN_HOOKS(2)
PLAIN_HOOKS(4)
PLAIN_HOOKS(8)
PLAIN_HOOKS(16)

void HOOK(read_range)(const void *start, size_t size) { sim_cache_range_access(start, size, SIM_LOAD, SIM_CALLER); }
void HOOK(write_range)(const void *start, size_t size) { sim_cache_range_access(start, size, SIM_STORE, SIM_CALLER); }

void *sim_copy(void *to, const void *from, size_t size) {
  sim_cache_range_access(from, size, SIM_LOAD, SIM_CALLER);
  sim_cache_range_access(to, size, SIM_STORE, SIM_CALLER);
  return memmove(to, from, size);
}

void sim_prefetch(const volatile void *address, int is_for_write) {
  sim_cache_prefetch(address, is_for_write ? SIM_STORE : SIM_LOAD, SIM_CALLER);
}

void HOOK(atomic_signal_fence)(int order) { (void)order; }

void HOOK(atomic_thread_fence)(int order) {
  if (order == __ATOMIC_SEQ_CST) sim_cache_drain_stores(SIM_CALLER);
}

typedef uint8_t word8;
typedef uint16_t word16;
typedef uint32_t word32;
typedef uint64_t word64;
typedef __uint128_t word128;

/* The hooks that ignore their last arguments, the memory orders, do not declare them. */
#define UPDATE_HOOK(bits, name, result)                                       \
  word##bits HOOK(atomic##bits##_##name)(word##bits * at, word##bits value) { \
    sim_cache_atomic_access(at, SIM_LOCKED, SIM_CALLER);                      \
    const word##bits old = *at;                                               \
    *at = (word##bits)(result);                                               \
    return old;                                                               \
  }

#define COMPARE_HOOK(bits, name)                                                               \
  bool HOOK(atomic##bits##_##name)(word##bits * at, word##bits * expected, word##bits value) { \
    sim_cache_atomic_access(at, SIM_LOCKED, SIM_CALLER);                                       \
    if (*at != *expected) {                                                                    \
      *expected = *at;                                                                         \
      return false;                                                                            \
    }                                                                                          \
    *at = value;                                                                               \
    return true;                                                                               \
  }

#define ATOMIC_HOOKS(bits)                                                                       \
  word##bits HOOK(atomic##bits##_load)(const word##bits *at) {                                   \
    sim_cache_atomic_access(at, SIM_LOAD, SIM_CALLER);                                           \
    return *at;                                                                                  \
  }                                                                                              \
  void HOOK(atomic##bits##_store)(word##bits * at, word##bits value, int order) {                \
    sim_cache_atomic_access(at, order == __ATOMIC_SEQ_CST ? SIM_LOCKED : SIM_STORE, SIM_CALLER); \
    *at = value;                                                                                 \
  }                                                                                              \
  UPDATE_HOOK(bits, exchange, value)                                                             \
  UPDATE_HOOK(bits, fetch_add, (old + value))                                                    \
  UPDATE_HOOK(bits, fetch_sub, (old - value))                                                    \
  UPDATE_HOOK(bits, fetch_and, (old & value))                                                    \
  UPDATE_HOOK(bits, fetch_or, (old | value))                                                     \
  UPDATE_HOOK(bits, fetch_xor, (old ^ value))                                                    \
  UPDATE_HOOK(bits, fetch_nand, ~(old & value))                                                  \
  COMPARE_HOOK(bits, compare_exchange_strong)                                                    \
  COMPARE_HOOK(bits, compare_exchange_weak)

ATOMIC_HOOKS(8)
ATOMIC_HOOKS(16)
ATOMIC_HOOKS(32)
ATOMIC_HOOKS(64)
ATOMIC_HOOKS(128)
