/* Whether a target was met. */
#ifndef FILCH_PERF_DRIVER_VERDICT_H
#define FILCH_PERF_DRIVER_VERDICT_H

#include "perf/driver/contest.h"

enum { VERDICT_TEXT_SIZE = 160 };

typedef enum outcome { MET, MISSED, NOT_JUDGED, OUTCOME_COUNT } outcome;

typedef struct verdict {
  const entry *subject;
  outcome outcome;
  char text[VERDICT_TEXT_SIZE]; /* What was measured, and the target. */
} verdict;

typedef struct verdicts {
  size_t count;
  verdict each[MAX_TARGETS];
} verdicts;

/* A verdict for each target whose subject has figures. */
verdicts judge(const contest *result);

const char *outcome_name(outcome named);

#endif
