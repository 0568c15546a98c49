/* Checks an invariant of the library in the checked build, the stress program and the simulator's explorations. In any
 * other build the condition is compiled, but never evaluated. */
#ifndef FILCH_DEQUE_ASSERTION_H
#define FILCH_DEQUE_ASSERTION_H

#if defined(FILCH_CHECKED) || defined(FILCH_ASSERTIONS)

#include <stdio.h>
#include <stdlib.h>

__attribute__((cold, noreturn)) static inline void filch_assertion_failed(const char *file, int line,
                                                                          const char *condition) {
  (void)fprintf(stderr, "filch: internal invariant broken at %s:%d: %s\n", file, line, condition);
  abort();
}

#define FILCH_ASSERT(condition) ((condition) ? (void)0 : filch_assertion_failed(__FILE__, __LINE__, #condition))

#else
#define FILCH_ASSERT(condition) ((void)(0 && (condition)))
#endif

#endif
