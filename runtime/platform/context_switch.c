#include "runtime/platform/context_switch.h"

/* Weak, so that an ordinary library serves a sanitized program too. */
static void asan_start_switch(void **fake_stack, const void *lowest, size_t size)
    __attribute__((weakref("__sanitizer_start_switch_fiber")));
static void asan_finish_switch(void *fake_stack, char **old_lowest, size_t *old_size)
    __attribute__((weakref("__sanitizer_finish_switch_fiber")));
static void *tsan_current(void) __attribute__((weakref("__tsan_get_current_fiber")));
static void *tsan_create(unsigned flags) __attribute__((weakref("__tsan_create_fiber")));
static void tsan_switch(void *fiber, unsigned flags) __attribute__((weakref("__tsan_switch_to_fiber")));
static void tsan_destroy(void *fiber) __attribute__((weakref("__tsan_destroy_fiber")));

/* Those of a context that has ended would stay behind. */
#define NO_RED_ZONES __attribute__((no_sanitize_address))

void filch_cpu_context_start(filch_cpu_context *from, filch_cpu_context *to, void (*entry)(void)) {
  ucontext_t first;
  getcontext(&first);
  first.uc_stack = (stack_t){.ss_sp = to->stack.lowest, .ss_size = to->stack.size};
  first.uc_link = NULL;
  makecontext(&first, entry, 0);
  to->registers = &first;
  if (tsan_create != NULL) to->tsan_fiber = tsan_create(0);
  filch_cpu_context_switch(from, to, false);
}

void filch_cpu_context_begin(filch_cpu_context *starter) {
  if (asan_finish_switch != NULL) asan_finish_switch(NULL, &starter->stack.lowest, &starter->stack.size);
}

/* AddressSanitizer answers swapcontext with a warning, and by forgetting the stack's red zones. */
NO_RED_ZONES static void switch_under_asan(filch_cpu_context *from, const filch_cpu_context *to, bool has_ended) {
  void *fake_stack = NULL;
  volatile bool has_left = false;
  getcontext(from->registers);
  if (!has_left) {
    has_left = true;
    asan_start_switch(has_ended ? NULL : &fake_stack, to->stack.lowest, to->stack.size);
    setcontext(to->registers);
  }
  asan_finish_switch(fake_stack, NULL, NULL);
}

NO_RED_ZONES void filch_cpu_context_switch(filch_cpu_context *from, filch_cpu_context *to, bool has_ended) {
  ucontext_t registers;
  from->registers = &registers;
  if (asan_start_switch != NULL) {
    switch_under_asan(from, to, has_ended);
    return;
  }
  if (tsan_switch != NULL) {
    from->tsan_fiber = tsan_current();
    tsan_switch(to->tsan_fiber, 0);
  }
  swapcontext(&registers, to->registers);
}

void filch_cpu_context_discard(filch_cpu_context *context) {
  if (tsan_destroy != NULL) tsan_destroy(context->tsan_fiber);
}
