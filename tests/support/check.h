/* Checks for plain executables. They hold on any thread, and in any build. */
#ifndef FILCH_TESTS_SUPPORT_CHECK_H
#define FILCH_TESTS_SUPPORT_CHECK_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

static inline void check_or_abort(bool holds, const char *condition, const char *file, int line) {
  if (holds) return;
  fprintf(stderr, "%s:%d: failed: %s\n", file, line, condition);
  abort();
}

#define CHECK(condition) check_or_abort(condition, #condition, __FILE__, __LINE__)

/* Zeroed, and never null. */
static inline void *allocate(size_t count, size_t size) {
  void *const memory = calloc(count > 0 ? count : 1, size);
  CHECK(memory != NULL);
  return memory;
}

#endif
