/* A flow of control that is not running: glibc's context switch, with the sanitizers told of each use. */
#ifndef FILCH_FIBER_FLOW_H
#define FILCH_FIBER_FLOW_H

#include <ucontext.h>

#include "runtime/platform/stack.h"

typedef struct filch_flow {
  ucontext_t *registers; /* They lie on its stack, in a page that it has touched anyway. */
  filch_stack stack;     /* A thread's own is known only under AddressSanitizer. */
  void *tsan_fiber;
} filch_flow;

/* Switches to a new flow, which has this thread's signal mask. `entry` calls filch_flow_begin(), and never returns. */
void filch_flow_start(filch_flow *from, filch_flow *to, void (*entry)(void));
void filch_flow_begin(filch_flow *starter);

/* Saves the running flow in `from`. If that has ended, it is then to be discarded. */
void filch_flow_switch(filch_flow *from, filch_flow *to, bool has_ended);
void filch_flow_discard(filch_flow *flow);

#endif
