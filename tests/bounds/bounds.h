/* Each of these prints its cells of a table's row, and returns whether they are within their bounds. */
#ifndef FILCH_TESTS_BOUNDS_BOUNDS_H
#define FILCH_TESTS_BOUNDS_BOUNDS_H

#include <filch/filch.h>

bool count_steals(size_t workers);
bool count_wakeups(size_t workers);
bool measure_stacks(size_t workers);

/* Runs the function in a runtime of its own, and returns that runtime's counters. */
filch_counters run_in_new_runtime(filch_runtime_config config, filch_function function, void *context);

/* Leaves that nap free their CPU, so that every worker takes part however few CPUs there are. */
void nap_now_and_then(uint64_t leaf, uint64_t leaves);

static inline void raise_to(_Atomic uint64_t *peak, uint64_t value) {
  uint64_t seen = atomic_load_explicit(peak, memory_order_relaxed);
  while (seen < value &&
         !atomic_compare_exchange_weak_explicit(peak, &seen, value, memory_order_relaxed, memory_order_relaxed)) {
  }
}

#endif
