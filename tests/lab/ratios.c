/* The benchmark driver's ratios agree with its times, even if the machine's speed jumps between turns. */
#include <stdlib.h>

#include "perf/driver/statistics.h"

int main(void) {
  static const entry one = {.rounds = 5, .figures = {70, 70, 100, 100, 100}};
  static const entry jumping = {.rounds = 5, .figures = {50, 50, 62.5, 62.5, 35}};
  static const entry drifting = {.rounds = 5, .figures = {35, 35, 50, 50, 50}};
  const bool agrees = median_ratio(&one, &jumping) == 2 && median_ratio(&one, &drifting) == 2;
  const bool is_marked = ratio_is_unsteady(&one, &jumping) && !ratio_is_unsteady(&one, &drifting);
  return agrees && is_marked ? EXIT_SUCCESS : EXIT_FAILURE;
}
