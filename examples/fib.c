/* Fibonacci by the doubly recursive definition. It does next to nothing but spawn: try a THRESHOLD of 0. */
#include <filch/filch.h>

#include "examples/support/command.h"
#include "examples/support/comparison.h"

enum { LARGEST_IN_64_BITS = 93 };

static uint64_t fib_serial(uint32_t n) { return n < 2 ? n : fib_serial(n - 1) + fib_serial(n - 2); }

static uint64_t fib(uint32_t n, uint32_t threshold);
FILCH_TASK(uint64_t, fib, uint32_t, uint32_t);

static uint64_t fib(uint32_t n, uint32_t threshold) {
  if (n < 2) return n;
  if (n <= threshold) return fib_serial(n);
  filch_task(fib) left;
  filch_spawn(fib, &left, n - 1, threshold);
  const uint64_t right = fib(n - 2, threshold);
  return filch_sync(fib, &left) + right;
}

/* The same calls without the spawns. A compiler unrolls fib_serial() unevenly, so calling that on N is other work. */
static uint64_t fib_unspawned(uint32_t n, uint32_t threshold) {
  if (n < 2) return n;
  if (n <= threshold) return fib_serial(n);
  return fib_unspawned(n - 1, threshold) + fib_unspawned(n - 2, threshold);
}

int main(int argc, char **argv) {
  number_argument arguments[] = {{"N", 0, LARGEST_IN_64_BITS, 40}, {"THRESHOLD", 0, LARGEST_IN_64_BITS, 15}};
  parse_numbers(argc, argv, arguments, 2);
  const uint32_t n = (uint32_t)arguments[0].value;
  const uint32_t threshold = (uint32_t)arguments[1].value;

  stopwatch watch = stopwatch_start();
  const timed_run serial = stopwatch_lap(&watch, fib_unspawned(n, threshold));
  const timed_run parallel = stopwatch_lap(&watch, fib(n, threshold));
  report(stdout, serial, parallel, "fib %u", n);
}
