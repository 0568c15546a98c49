/* Fibonacci by its doubly recursive definition: nearly all of the time goes on spawning. The size is n. */
#include "adapter.h"
#include "perf/host/check.h"
#include "perf/host/kernel.h"
#include "perf/host/timing.h"
#include "perf/kernels/fibonacci.h"

static long fib(int n);
TASK(long, fib, int);

static long fib(int n) {
  if (n < 2) return n;
  TASK_SCOPE();
  TASK_RECORD(fib) left;
  SPAWN(fib, &left, n - 1);
  long right = fib(n - 2);
  WAIT_FOR_SCOPE();
  return SYNC(fib, &left) + right;
}

static int input;
static uint64_t expected;

static void prepare(const kernel_job *job) {
  input = (int)job->size;
  expected = fibonacci(job->size);
}

static void check_fib(void *context) {
  (void)context;
  check_equal("fib", (uint64_t)fib(input), expected);
}

/* The driver has callgrind count the instructions under this name. */
__attribute__((noinline)) static void counted_call(void *context) { run_tasks(check_fib, context); }

static double ns_per_spawn(const kernel_job *job) {
  return time_repeated(counted_call, NULL) / (double)fibonacci_spawns(job->size);
}

/* Gives the number of spawns, for the driver to divide its count by. */
static double call_once(const kernel_job *job) {
  counted_call(NULL);
  return (double)fibonacci_spawns(job->size);
}

REGISTER_KERNELS {
  register_kernel("fib", prepare, ns_per_spawn, NULL);
  register_kernel("fib-counted", prepare, call_once, NULL);
}
