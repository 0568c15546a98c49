/* Sorts a file's lines as `LC_ALL=C sort` does, with filch_parallel_sort() on one worker and then on all. Only the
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

static void sort(void *argument) {
  const text *const file = argument;
  const filch_status status = filch_parallel_sort(file->lines, file->line_count, sizeof(line), compare_lines, NULL);
  if (status != FILCH_OK) fail("cannot sort %zu lines: %s", file->line_count, filch_status_string(status));
}

int main(int argc, char **argv) {
  if (argc != 2) fail_usage("FILE (or - for standard input)");
  text file = text_read(argv[1]);
  const size_t count = file.line_count;
  text expected = file;
  expected.lines = lines_copy(file.lines, count);

  stopwatch watch = stopwatch_start();
  timed_run serial = stopwatch_lap_alone(&watch, sort, &expected);
  sort(&file);
  const timed_run parallel = stopwatch_lap(&watch, count);
  serial.result = count;

  for (size_t i = 0; i < count; i++) { /* By address, since the sort is stable. */
    if (file.lines[i].bytes != expected.lines[i].bytes) fail("the parallel and serial orders differ");
  }
  lines_print(file.lines, count);
  report(stderr, serial, parallel, "sort_lines");
  free(expected.lines);
  text_free(&file);
}
