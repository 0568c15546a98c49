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

/* The median of the ratios within each round, from which slow drift cancels. */
double median_ratio(const entry *numerator, const entry *denominator);

#endif
