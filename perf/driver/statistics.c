#include "perf/driver/statistics.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int compare(const void *left, const void *right) {
  const double a = *(const double *)left;
  const double b = *(const double *)right;
  return (a > b) - (a < b);
}

/* Interpolates between the two nearest values. */
static double quantile(const double *sorted, uint32_t count, double fraction) {
  const double position = fraction * (count - 1);
  const uint32_t below = (uint32_t)position;
  if (below + 1 == count) return sorted[below];
  return sorted[below] + (position - below) * (sorted[below + 1] - sorted[below]);
}

summary summarise(const entry *scored) {
  const uint32_t count = scored->rounds;
  double sorted[MAX_ROUNDS];
  memcpy(sorted, scored->figures, count * sizeof *sorted);
  qsort(sorted, count, sizeof *sorted, compare);
  const double median = quantile(sorted, count, 0.5);
  const double range = quantile(sorted, count, 0.75) - quantile(sorted, count, 0.25);
  return (summary){.median = median, .spread = range > 0 ? range / median : 0, .best = sorted[0]};
}

double median_ratio(const entry *numerator, const entry *denominator) {
  return summarise(numerator).median / summarise(denominator).median;
}

bool ratio_is_unsteady(const entry *numerator, const entry *denominator) {
  const uint32_t count = numerator->rounds;
  double ratios[MAX_ROUNDS];
  for (uint32_t i = 0; i < count; i++) ratios[i] = numerator->figures[i] / denominator->figures[i];
  qsort(ratios, count, sizeof *ratios, compare);
  return fabs(quantile(ratios, count, 0.5) / median_ratio(numerator, denominator) - 1) > 0.1;
}
