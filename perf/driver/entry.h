/* One row of a case: a contender with a worker count and a size, and what it scored. */
#ifndef FILCH_PERF_DRIVER_ENTRY_H
#define FILCH_PERF_DRIVER_ENTRY_H

#include <stdbool.h>
#include <stdint.h>

#include "perf/driver/contenders.h"

enum { MAX_ROUNDS = 1000, LABEL_SIZE = 40 };

typedef enum entry_state { ENTRY_SOUND, ENTRY_SKIPPED, ENTRY_FAILED } entry_state;

typedef struct entry {
  char label[LABEL_SIZE];
  const contender *contender;
  const char *kernel;
  uint32_t workers;
  uint64_t size;
  bool is_tuned, has_rival;
  uint32_t threshold; /* 0 for none. */
  entry_state state;
  uint64_t peak_kib;
  uint32_t rounds;
  double figures[MAX_ROUNDS];
} entry;

/* The label has the form of a case's entries. */
void entry_init(entry *created, const char *label, const char *kernel, uint64_t size);

#endif
