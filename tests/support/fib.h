/* A small workload of many spawns. */
#ifndef FILCH_TESTS_SUPPORT_FIB_H
#define FILCH_TESTS_SUPPORT_FIB_H

#include <filch/task.h>

static inline int64_t fib(int32_t n);
FILCH_TASK(int64_t, fib, int32_t);

static inline int64_t fib(int32_t n) {
  if (n < 2) return n;
  filch_task(fib) left;
  filch_spawn(fib, &left, n - 1);
  const int64_t right = fib(n - 2);
  return filch_sync(fib, &left) + right;
}

static inline bool fib_works(void) { return fib(16) == 987; }

/* For use as a callback, with a `bool *`. */
static inline void note_whether_fib_works(void *works) { *(bool *)works = fib_works(); }

#endif
