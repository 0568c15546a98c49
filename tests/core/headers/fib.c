/* Valid as both C11 and C++17. .ci/headers counts its instructions in each. */
#include <filch/filch.h>

static long fib(int n);
FILCH_TASK(long, fib, int);

static long fib(int n) {
  if (n < 2) return n;
  filch_task(fib) left;
  filch_spawn(fib, &left, n - 1);
  const long right = fib(n - 2);
  return filch_sync(fib, &left) + right;
}

__attribute__((noinline)) static long measured(void) { return fib(25); }

int main(void) { return filch_worker_count() != 1 || measured() != 75025; }
