/* What the process holds, for tests of things that are done many times and must leave nothing behind. */
#ifndef FILCH_TESTS_HOST_FOOTPRINT_H
#define FILCH_TESTS_HOST_FOOTPRINT_H

#include <malloc.h>

#include "tests/support/child.h"
#include "tests/support/threads.h"

typedef struct footprint {
  size_t heap_bytes; /* Does not move under a sanitizer, whose own leak check then takes over. */
  size_t mappings;
} footprint;

static inline footprint measure_footprint(void) {
  FILE *const maps = fopen("/proc/self/maps", "re");
  REQUIRE(maps != NULL);
  size_t mappings = 0;
  for (int letter = fgetc(maps); letter != EOF; letter = fgetc(maps)) mappings += letter == '\n';
  fclose(maps);
  const struct mallinfo2 heap = mallinfo2();
  return (footprint){heap.uordblks + heap.hblkhd, mappings};
}

/* libc's caches and arenas come and go, so these allow a little: far less than a stack or a deque per round. */
static inline void require_no_new_mappings(footprint before, size_t rounds) {
  REQUIRE(measure_footprint().mappings < before.mappings + rounds / 2);
}

static inline void require_no_growth(footprint before, size_t rounds) {
  require_no_new_mappings(before, rounds);
  REQUIRE(measure_footprint().heap_bytes < before.heap_bytes + 512 * rounds);
}

#endif
