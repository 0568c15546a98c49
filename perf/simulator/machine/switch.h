/* Passing the real thread from one simulated thread to another. */
#ifndef FILCH_SIMULATOR_SWITCH_H
#define FILCH_SIMULATOR_SWITCH_H

#include "perf/simulator/machine/thread.h"
#include "perf/simulator/machine/thread_locals.h"

/* Pushes the callee-saved registers, stores the stack pointer in `*from`, and does the reverse with `to`. */
void sim_switch_stacks(void **from, void *to);

/* Returns a stack pointer that starts `entry`, which must not return. `top` is aligned to 16 bytes. */
void *sim_switch_prepare(void *top, void (*entry)(void));

static inline void sim_switch_save_float_mode(sim_thread *thread) {
  __asm__ volatile("stmxcsr %0; fnstcw %1" : "=m"(thread->mxcsr), "=m"(thread->x87_control));
}

static inline void sim_switch_to(sim_thread *next) {
  sim_thread *const self = sim_self;
  sim_switch_save_float_mode(self);
  if (next->mxcsr != self->mxcsr) __asm__ volatile("ldmxcsr %0" : : "m"(next->mxcsr));
  /* The x87 would trap on another thread's exception flags, if the new mode unmasks them. */
  if (next->x87_control != self->x87_control) __asm__ volatile("fnclex; fldcw %0" : : "m"(next->x87_control));
  sim_self = next;
  sim_locals_use(next->thread_pointer);
  sim_switch_stacks(&self->stack_pointer, next->stack_pointer);
}

#endif
