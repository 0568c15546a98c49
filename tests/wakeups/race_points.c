#include "tests/wakeups/race_points.h"

#include <stddef.h>

#include "deque/race_point.h"

void (*on_race_point)(const char *name);

void filch_race_point(const char *name) {
  if (on_race_point != NULL) on_race_point(name);
}
