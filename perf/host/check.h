/* A check that fails ends the contender's process, which the driver reports in place of a figure. */
#ifndef FILCH_PERF_HOST_CHECK_H
#define FILCH_PERF_HOST_CHECK_H

#include <err.h>
#include <inttypes.h>
#include <stdlib.h>

static inline void check_equal(const char *what, uint64_t actual, uint64_t expected) {
  if (actual != expected) errx(EXIT_FAILURE, "%s is %" PRIu64 ", and should be %" PRIu64, what, actual, expected);
}

static inline void *checked_calloc(size_t count, size_t size) {
  void *const memory = calloc(count, size);
  if (memory == NULL) err(EXIT_FAILURE, "cannot allocate %zu elements of %zu bytes", count, size);
  return memory;
}

#endif
