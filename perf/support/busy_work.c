#include "perf/support/busy_work.h"

/* Several chains keep the processor as busy as ordinary code does. One chain would leave it idle slots, in which the
 * instructions of a spawn would cost nothing. */
uint64_t busy_work(uint64_t steps) {
  uint64_t done = 0;
  for (uint64_t a = 1, b = 2, c = 3, d = 4; done < steps; done++) {
    a = (a ^ done) + (a >> 3);
    b = (b ^ done) + (b >> 5);
    c = (c ^ done) + (c >> 7);
    d = (d ^ done) + (d >> 9);
    __asm__ volatile("" : "+r"(a), "+r"(b), "+r"(c), "+r"(d));
  }
  return done;
}
