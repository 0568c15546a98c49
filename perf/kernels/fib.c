/* Fibonacci by its doubly recursive definition: nearly all of the time goes on spawning. The size is n. The
 * threshold is the largest n that is computed serially. */
#include "adapter.h"
#include "perf/host/check.h"
#include "perf/host/fork_join.h"
#include "perf/host/kernel.h"
#include "perf/host/timing.h"
#include "perf/kernels/fibonacci.h"
#include "perf/support/serial_leaves.h"

static long fib(int n);
TASK(long, fib, int);

static long fib(int n) {
  if (n < 2) return n;
  FORK_JOIN(long, fib, left, (n - 1), right, (n - 2));
  return left + right;
}

static int threshold;

/* Apart from fib, which would otherwise pay for the test. */
static long fib_above(int n);
TASK(long, fib_above, int);

static long fib_above(int n) {
  if (n <= threshold) return serial_fib(n);
  FORK_JOIN(long, fib_above, left, (n - 1), right, (n - 2));
  return left + right;
}

static int input;
static uint64_t expected;

static void prepare(const kernel_job *job) {
  input = (int)job->size;
  expected = fibonacci(job->size);
}

static void check_fib(void *context) {
  (void)context;
  check_equal("fib", (uint64_t)(threshold == 0 ? fib(input) : fib_above(input)), expected);
}

/* The driver has callgrind count the instructions under this name. */
__attribute__((noinline)) static void counted_call(void *context) { run_tasks(check_fib, context); }

/* A fork is a call that is not a leaf: with no threshold, a spawn. */
static double ns_per_fork(const kernel_job *job) {
  threshold = (int)job->threshold;
  return time_repeated(counted_call, NULL) / (double)fibonacci_spawns(job->size);
}

/* Gives the number of spawns, for the driver to divide its count by. */
static double call_once(const kernel_job *job) {
  counted_call(NULL);
  return (double)fibonacci_spawns(job->size);
}

REGISTER_KERNELS {
  register_kernel("fib", prepare, ns_per_fork, NULL);
  register_kernel("fib-counted", prepare, call_once, NULL);
}
