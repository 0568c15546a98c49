/* Which value of a threshold to use, and why. docs/lab.md states the rules. */
#ifndef FILCH_PERF_LAB_CHOICE_H
#define FILCH_PERF_LAB_CHOICE_H

#include "perf/lab/curve.h"
#include "perf/lab/page.h"

#define NEAR_BEST 1.05

typedef struct choice {
  const curve *line;
  uint64_t cores;
  size_t column;        /* The worker count whose times decide. */
  const point *fastest; /* Null if no value has a sound time there and no failure; then so is the next. */
  const point *recommended;
} choice;

/* `cores` is the count to recommend for, or 0 for the most workers that were timed with a core each. */
choice choose(const curve *line, uint64_t cores);

double choice_time(const choice *made, const point *candidate);
bool choice_is_near_best(const choice *made, const point *candidate);

void advise_on_choice(page *out, const choice *made);

#endif
