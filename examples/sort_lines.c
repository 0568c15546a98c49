/* Sorts a file's lines as `LC_ALL=C sort` does, with filch_parallel_sort() and, to compare, with qsort_r(). Only the
 * sorted text goes to standard output. The timings go to standard error, with the number of lines as the result. */
#include <filch/filch.h>
#include <stdlib.h>
#include <string.h>

#include "examples/support/command.h"
#include "examples/support/comparison.h"
#include "examples/support/lines.h"

static int compare_lines(const void *left_element, const void *right_element, void *context) {
  (void)context;
  const line *left = left_element;
  const line *right = right_element;
  const int order = memcmp(left->bytes, right->bytes, left->length < right->length ? left->length : right->length);
  return order != 0 ? order : (left->length > right->length) - (left->length < right->length);
}

int main(int argc, char **argv) {
  if (argc != 2) fail_usage("FILE (or - for standard input)");
  text file = text_read(argv[1]);
  const size_t count = file.line_count;
  line *expected = lines_copy(file.lines, count);

  stopwatch watch = stopwatch_start();
  qsort_r(expected, count, sizeof *expected, compare_lines, NULL);
  const timed_run serial = stopwatch_lap(&watch, count);
  const filch_status status = filch_parallel_sort(file.lines, count, sizeof *file.lines, compare_lines, NULL);
  const timed_run parallel = stopwatch_lap(&watch, count);

  if (status != FILCH_OK) fail("cannot sort %zu lines: %s", count, filch_status_string(status));
  for (size_t i = 0; i < count; i++) { /* Not by address, since qsort_r need not be stable. */
    if (compare_lines(&file.lines[i], &expected[i], NULL) != 0) fail("the parallel and serial orders differ");
  }
  lines_print(file.lines, count);
  report(stderr, serial, parallel, "sort_lines");
  free(expected);
  text_free(&file);
}
