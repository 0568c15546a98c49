#include "perf/support/stack_gauge.h"

#include <stdatomic.h>

static _Thread_local uintptr_t lowest;
static _Thread_local uintptr_t highest;
static _Atomic(uint64_t) total;

void stack_gauge_mark(void) {
  const uintptr_t here = (uintptr_t)__builtin_frame_address(0);
  const uintptr_t before = highest - lowest;
  if (lowest == 0 || here < lowest) lowest = here;
  if (here > highest) highest = here;
  atomic_fetch_add_explicit(&total, highest - lowest - before, memory_order_relaxed);
}

uint64_t stack_gauge_bytes(void) { return atomic_load_explicit(&total, memory_order_relaxed); }
