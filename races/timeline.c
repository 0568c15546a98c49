/* Gives each thread and fiber a timeline. The library announces its fibers as it would to ThreadSanitizer. */
#include <unistd.h>

#include "races/checker.h"

_Thread_local timeline *filch_race_timeline;

static uint32_t new_id(void) {
  static _Atomic uint32_t count;
  return atomic_fetch_add_explicit(&count, 1, memory_order_relaxed) + 1;
}

timeline *filch_race_start_timeline(void) {
  static _Thread_local timeline of_thread;
  of_thread.id = new_id();
  of_thread.is_main = gettid() == getpid();
  return filch_race_timeline = &of_thread;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the sanitizer's names. */

void *__tsan_get_current_fiber(void) { return own_timeline(); }

void *__tsan_create_fiber(unsigned flags) {
  (void)flags;
  timeline *const fiber = allocate_zeroed(1, sizeof *fiber);
  fiber->id = new_id();
  return fiber;
}

void __tsan_switch_to_fiber(void *fiber, unsigned flags) {
  (void)flags;
  filch_race_timeline = fiber;
}

void __tsan_destroy_fiber(void *fiber) { deallocate(fiber); }

void __tsan_ignore_thread_begin(void) { hide(own_timeline()); }
void __tsan_ignore_thread_end(void) { show(own_timeline()); }

/* NOLINTEND(bugprone-reserved-identifier) */
