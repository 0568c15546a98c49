/* An example gone wrong, to show that a mismatch ends in failure. */
#include "examples/support/comparison.h"

int main(void) {
  stopwatch watch = stopwatch_start();
  const timed_run serial = stopwatch_lap(&watch, 1);
  const timed_run parallel = stopwatch_lap(&watch, 2);
  report(stdout, serial, parallel, "disagreeing");
}
