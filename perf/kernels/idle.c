/* What a runtime costs when there is no work. The size is the idle time in ms. */
#include "adapter.h"
#include "perf/host/check.h"
#include "perf/host/kernel.h"
#include "perf/host/timing.h"
#include "perf/support/process_status.h"

enum { NAPS_PER_WORKER = 16 };

/* The turn's warm-up has only just ended, so whatever spinning follows work is counted. */
static double cpu_ms(const kernel_job *job) {
  const uint64_t start = process_cpu_ns();
  sleep_for(job->size * NS_PER_MS);
  return to_ms((double)(process_cpu_ns() - start));
}

static void nap(size_t begin, size_t end, void *context) {
  (void)context;
  sleep_for((end - begin) * NS_PER_MS);
}

/* All that starting the runtime made resident, over the threads that it started. Iterations that sleep give every
 * thread some work, however few the cores. */
static double kib_per_thread(const kernel_job *job) {
  const uint64_t before = process_status("VmRSS");
  adapter_start(job->workers);
  uneven_loop((size_t)job->workers * NAPS_PER_WORKER, nap, NULL);
  sleep_for(job->size * NS_PER_MS);
  const uint64_t started = process_status("Threads") - 1;
  if (started == 0) errx(EXIT_FAILURE, "the runtime started no thread");
  return (double)(process_status("VmRSS") - before) / (double)started;
}

REGISTER_KERNELS {
  register_kernel("idle", NULL, cpu_ms, NULL);
  register_cold_kernel("idle-memory", kib_per_thread);
}
