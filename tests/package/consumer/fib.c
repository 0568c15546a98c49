#include <filch/filch.h>

/* clang-tidy borrows another file's flags. */
#if (defined(_GNU_SOURCE) || defined(FILCH_DETAIL_LIBRARY)) && !defined(__clang_analyzer__)
#error "filch's own definitions have reached its user"
#endif

static long fib(int n);
FILCH_TASK(long, fib, int);

static long fib(int n) {
  if (n < 2) return n;
  filch_task(fib) left;
  filch_spawn(fib, &left, n - 1);
  long right = fib(n - 2);
  return filch_sync(fib, &left) + right;
}

int main(void) { return fib(40) != 102334155; }
