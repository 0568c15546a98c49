/* Switching between stacks, with the sanitizers told of each switch. */
#ifndef FILCH_PLATFORM_CONTEXT_SWITCH_H
#define FILCH_PLATFORM_CONTEXT_SWITCH_H

#include "runtime/platform/stack.h"

/* The registers, floating-point mode and stack of code that is not running. */
typedef struct filch_cpu_context {
  void *registers;   /* They lie on its stack, in a page that it has touched anyway. */
  filch_stack stack; /* A thread's own is known only under AddressSanitizer. */
  void *tsan_fiber;
} filch_cpu_context;

/* Switches to a new context. `entry` calls filch_cpu_context_begin() first, and never returns. */
void filch_cpu_context_start(filch_cpu_context *from, filch_cpu_context *to, void (*entry)(void));
void filch_cpu_context_begin(filch_cpu_context *starter);

/* Saves the running context in `from`. If that context has ended, it must then be discarded. */
void filch_cpu_context_switch(filch_cpu_context *from, filch_cpu_context *to, bool has_ended);
void filch_cpu_context_discard(filch_cpu_context *context);

/* What the C++ runtime keeps for each thread, as the Itanium C++ ABI lays it out. All zero means no exception. */
typedef struct filch_exception_state {
  void *caught;
  unsigned uncaught_count;
#ifdef __ARM_EABI__
  void *propagating;
#endif
} filch_exception_state;

/* Exchanges the thread's state with the saved one. Does nothing in a program without a C++ runtime. */
void filch_exception_state_swap(filch_exception_state *saved);

#endif
