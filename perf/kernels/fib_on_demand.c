/* Fibonacci that turns serial whenever the runtime wants no more tasks. The size is n. */
#include "adapter.h"
#include "perf/host/check.h"
#include "perf/host/kernel.h"
#include "perf/host/timing.h"
#include "perf/kernels/fibonacci.h"

static long serial_fib(int n) { return n < 2 ? n : serial_fib(n - 1) + serial_fib(n - 2); }

static long fib(int n);
TASK(long, fib, int);

static long fib(int n) {
  if (n < 2 || !WANTS_TASKS()) return serial_fib(n);
  TASK_SCOPE();
  TASK_RECORD(fib) left;
  SPAWN(fib, &left, n - 1);
  long right = fib(n - 2);
  WAIT_FOR_SCOPE();
  return SYNC(fib, &left) + right;
}

static void check_fib(void *context) {
  const int n = *(const int *)context;
  check_equal("fib", (uint64_t)fib(n), fibonacci((uint64_t)n));
}

static void call(void *context) { run_tasks(check_fib, context); }

static double elapsed_ms(const kernel_job *job) {
  int n = (int)job->size;
  return to_ms(time_repeated(call, &n));
}

REGISTER_KERNELS { register_kernel("fib-on-demand", NULL, elapsed_ms, NULL); }
