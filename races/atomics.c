#include "races/atomics.h"

/* NOLINTBEGIN(bugprone-reserved-identifier, readability-non-const-parameter): the sanitizer's names and types. */

DEFINE_ATOMICS(8, uint8_t)
DEFINE_ATOMICS(16, uint16_t)
DEFINE_ATOMICS(32, uint32_t)
DEFINE_ATOMICS(64, uint64_t)

/* A fence counts for every address: an acquire fence takes all releases, and any atomic acquire takes a release fence.
 */
void __tsan_atomic_thread_fence(int order) {
  atomic_thread_fence(memory_order_seq_cst);
  checker *const self = own_checker();
  if (self == NULL) return;
  if (acquires(order)) filch_race_acquire_foreign(self);
  if (!releases(order)) return;
  set_join(&self->fenced, &self->branch->known);
  filch_race_publish(self);
}

void __tsan_atomic_signal_fence(int order) { (void)order; }

/* NOLINTEND(bugprone-reserved-identifier, readability-non-const-parameter) */
