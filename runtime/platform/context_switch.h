/* The registers and stack of code that is not running: glibc's context switch, with the sanitizers told of each use. */
#ifndef FILCH_PLATFORM_CONTEXT_SWITCH_H
#define FILCH_PLATFORM_CONTEXT_SWITCH_H

#include <ucontext.h>

#include "runtime/platform/stack.h"

typedef struct filch_cpu_context {
  ucontext_t *registers; /* They lie on its stack, in a page that it has touched anyway. */
  filch_stack stack;     /* A thread's own is known only under AddressSanitizer. */
  void *tsan_fiber;
} filch_cpu_context;

/* Switches to a new context, which has this thread's signal mask. `entry` calls filch_cpu_context_begin(), and never
 * returns. */
void filch_cpu_context_start(filch_cpu_context *from, filch_cpu_context *to, void (*entry)(void));
void filch_cpu_context_begin(filch_cpu_context *starter);

/* Saves the running context in `from`. If that has ended, it is then to be discarded. */
void filch_cpu_context_switch(filch_cpu_context *from, filch_cpu_context *to, bool has_ended);
void filch_cpu_context_discard(filch_cpu_context *context);

#endif
