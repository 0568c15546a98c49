/* Clocks, ways to pass time, and the timing of a repeatable call. */
#ifndef FILCH_PERF_HOST_TIMING_H
#define FILCH_PERF_HOST_TIMING_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define NS_PER_US UINT64_C(1000)
#define NS_PER_MS UINT64_C(1000000)
#define NS_PER_S UINT64_C(1000000000)

/* time_repeated never makes more calls than this. */
#define MAX_REPEATS (UINT64_C(1) << 24)

uint64_t wall_ns(void);
uint64_t process_cpu_ns(void);

static inline double to_us(double ns) { return ns / NS_PER_US; }
static inline double to_ms(double ns) { return ns / NS_PER_MS; }

/* Counts the thread's own CPU time, so that two threads on one core do not look like a speed-up. */
void compute_for(uint64_t ns);

void sleep_for(uint64_t ns);

/* Nanoseconds per call. A short call is repeated, first to warm the caches and then to outlast the clock's noise. */
double time_repeated(void (*function)(void *context), void *context);

#ifdef __cplusplus
}
#endif

#endif
