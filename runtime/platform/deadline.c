#include <filch/deadline.h>

#include "runtime/platform/clock.h"

_Static_assert(FILCH_NO_DEADLINE == FILCH_NEVER_NS, "deadlines go to the futex as they are");

filch_deadline filch_deadline_after(int64_t nanoseconds) {
  const int64_t now_ns = filch_clock_ns();
  if (nanoseconds <= 0) return now_ns;
  return nanoseconds < FILCH_NO_DEADLINE - now_ns ? now_ns + nanoseconds : FILCH_NO_DEADLINE;
}
