/* Summaries of an entry's figures. */
#ifndef FILCH_PERF_DRIVER_STATISTICS_H
#define FILCH_PERF_DRIVER_STATISTICS_H

#include "perf/driver/entry.h"

typedef struct summary {
  double median;
  double spread; /* The interquartile range, as a fraction of the median. */
  double best;
} summary;

summary summarise(const entry *scored);

/* The quotient of the medians, so that it agrees with the times that are shown beside it. */
double median_ratio(const entry *numerator, const entry *denominator);

/* Whether the ratios within the rounds tell another story. They can if the machine's speed jumps between turns, since
 * one median may then come from its quick turns and the other from its slow ones. */
bool ratio_is_unsteady(const entry *numerator, const entry *denominator);

#endif
