/* The CPU time that the process uses when there is no work. The size is the idle time in ms. */
#include <stddef.h>

#include "perf/host/kernel.h"
#include "perf/host/timing.h"

/* The turn's warm-up has only just ended, so whatever spinning follows work is counted. */
static double cpu_ms(const kernel_job *job) {
  const uint64_t start = process_cpu_ns();
  sleep_for(job->size * NS_PER_MS);
  return to_ms((double)(process_cpu_ns() - start));
}

REGISTER_KERNELS { register_kernel("idle", NULL, cpu_ms, NULL); }
