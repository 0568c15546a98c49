/* Thread-local storage for simulated threads, which all run on one real thread.
 *
 * Each gets a copy of a newborn real thread's storage and descriptor, and the thread pointer changes at each switch. So
 * errno, pthread_self() and _Thread_local work unchanged. */
#ifndef FILCH_SIMULATOR_THREAD_LOCALS_H
#define FILCH_SIMULATOR_THREAD_LOCALS_H

#include <stdint.h>

void sim_locals_take_template(void);

/* Returns the thread pointer of new storage, which needs a reset before each thread's use. */
uintptr_t sim_locals_allocate(void);
void sim_locals_reset(uintptr_t thread_pointer);

static inline void sim_locals_use(uintptr_t thread_pointer) {
  __asm__ volatile("wrfsbase %0" : : "r"(thread_pointer) : "memory");
}

#endif
