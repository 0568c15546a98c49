/* Fibonacci that turns serial whenever the runtime wants no more tasks. The size is n. */
#include "adapter.h"
#include "perf/host/check.h"
#include "perf/host/fork_join.h"
#include "perf/host/kernel.h"
#include "perf/host/timing.h"
#include "perf/kernels/fibonacci.h"
#include "perf/support/serial_leaves.h"

static long fib_on_demand(int n);
TASK(long, fib_on_demand, int);

static long fib_on_demand(int n) {
  if (n < 2 || !WANTS_TASKS()) return serial_fib(n);
  FORK_JOIN(long, fib_on_demand, left, (n - 1), right, (n - 2));
  return left + right;
}

static void check_fib(void *context) {
  const uint64_t n = *(const uint64_t *)context;
  check_equal("fib", (uint64_t)fib_on_demand((int)n), fibonacci(n));
}

static void call(void *context) { run_tasks(check_fib, context); }

static double elapsed_ms(const kernel_job *job) {
  uint64_t n = job->size;
  return to_ms(time_repeated(call, &n));
}

REGISTER_KERNELS { register_kernel("fib-on-demand", NULL, elapsed_ms, NULL); }
