/* A pipeline that checks the promises that always hold. A test adds its own behaviour through a hook. */
#ifndef FILCH_TESTS_PIPELINE_FIXTURE_H
#define FILCH_TESTS_PIPELINE_FIXTURE_H

#include <stdatomic.h>

#include "tests/support/check.h"
#include "tests/support/latch.h"
#include "tests/support/runtimes.h"

enum { MOST_ITEMS = 400, MOST_STAGES = 6, SOURCE = 0 };

/* Step 0 is the source, and the stages follow. */
typedef struct scenario {
  const char *kinds; /* An S or a P for each stage. */
  size_t count, capacity;
  int (*hook)(struct scenario *self, size_t number, size_t step); /* Also called for the source's end. May be null. */
  uint64_t seed;

  filch_status status;
  int error;
  size_t made;
  size_t passed[1 + MOST_STAGES]; /* The calls of each serial stage. */
  size_t steps[MOST_ITEMS];       /* How many steps each item has passed without an error. */
  size_t cleanups[MOST_ITEMS];
} scenario;

/* Runs the scenario. Its checks abort, so any thread may call it. */
void play(void *self);

/* Expects the error, or success if it is 0, and that the first `finished` items passed every stage. */
void expect_outcome(const scenario *self, int error, size_t finished);

#endif
