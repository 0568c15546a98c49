#include "tests/deque/ring_memory.h"

#include <stdatomic.h>
#include <stddef.h>

static atomic_bool is_refusing;
static atomic_int live_count;

void refuse_rings(bool refuses) { atomic_store_explicit(&is_refusing, refuses, memory_order_relaxed); }
int live_rings(void) { return atomic_load_explicit(&live_count, memory_order_relaxed); }

/* The linker chooses the symbols' names. */
void *real_aligned_alloc(size_t alignment, size_t size) __asm__("__real_aligned_alloc");
void real_free(void *memory) __asm__("__real_free");
void *counted_aligned_alloc(size_t alignment, size_t size) __asm__("__wrap_aligned_alloc");
void counted_free(void *memory) __asm__("__wrap_free");

void *counted_aligned_alloc(size_t alignment, size_t size) {
  if (atomic_load_explicit(&is_refusing, memory_order_relaxed)) return NULL;
  atomic_fetch_add_explicit(&live_count, 1, memory_order_relaxed);
  return real_aligned_alloc(alignment, size);
}

void counted_free(void *memory) {
  if (memory != NULL) atomic_fetch_sub_explicit(&live_count, 1, memory_order_relaxed);
  real_free(memory);
}
