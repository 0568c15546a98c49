/* Fork/join at its plainest: halve an array until a piece is below a threshold, then add the piece up in a loop. */
#include <filch/filch.h>
#include <stdlib.h>

#include "examples/support/command.h"
#include "examples/support/comparison.h"

static uint64_t sum_serial(const uint32_t *values, size_t count) {
  uint64_t total = 0;
  for (size_t i = 0; i < count; i++) total += values[i];
  return total;
}

static uint64_t sum(const uint32_t *values, size_t count, size_t threshold);
FILCH_TASK(uint64_t, sum, const uint32_t *, size_t, size_t);

static uint64_t sum(const uint32_t *values, size_t count, size_t threshold) {
  if (count <= threshold) return sum_serial(values, count);
  const size_t half = count / 2;
  filch_task(sum) left;
  filch_spawn(sum, &left, values, half, threshold);
  const uint64_t right = sum(values + half, count - half, threshold);
  return filch_sync(sum, &left) + right;
}

int main(int argc, char **argv) {
  number_argument arguments[] = {{"N", 0, 1000000000, 2000000}, {"THRESHOLD", 1, 1000000000, 10000}};
  parse_numbers(argc, argv, arguments, 2);
  const size_t count = arguments[0].value;
  const size_t threshold = arguments[1].value;

  uint32_t *values = resize_array(NULL, count, sizeof *values);
  for (uint32_t i = 0; i < count; i++) values[i] = i + 1;

  stopwatch watch = stopwatch_start();
  const timed_run serial = stopwatch_lap(&watch, sum_serial(values, count));
  const timed_run parallel = stopwatch_lap(&watch, sum(values, count, threshold));
  report(stdout, serial, parallel, "sum 1..%zu", count);
  free(values);
}
