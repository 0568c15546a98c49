/* Measures how much stack a computation takes, on whichever threads it runs. */
#ifndef FILCH_PERF_SUPPORT_STACK_GAUGE_H
#define FILCH_PERF_SUPPORT_STACK_GAUGE_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Notes how deep this thread's stack is now. */
void stack_gauge_mark(void);

/* The distance between a thread's shallowest and deepest marks, summed over the threads. It never falls. */
uint64_t stack_gauge_bytes(void);

#ifdef __cplusplus
}
#endif

#endif
