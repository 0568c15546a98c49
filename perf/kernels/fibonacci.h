/* What the recursive kernels are checked against. */
#ifndef FILCH_PERF_KERNELS_FIBONACCI_H
#define FILCH_PERF_KERNELS_FIBONACCI_H

#include <stdint.h>

static inline uint64_t fibonacci(uint64_t n) {
  uint64_t current = 0;
  uint64_t next = 1;
  for (uint64_t i = 0; i < n; i++) {
    next += current;
    current = next - current;
  }
  return current;
}

/* The recursion spawns once in each call that is not a leaf. */
static inline uint64_t fibonacci_spawns(uint64_t n) { return fibonacci(n + 1) - 1; }

#endif
