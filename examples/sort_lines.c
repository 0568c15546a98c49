/* Sorts a file's lines as `LC_ALL=C sort` does, by a merge sort whose merges are parallel too. Only the sorted text
 * goes to standard output. The timings go to standard error, with the number of lines as the result. */
#include <filch/filch.h>
#include <stdlib.h>
#include <string.h>

#include "examples/support/command.h"
#include "examples/support/comparison.h"
#include "examples/support/lines.h"

enum { SERIAL_LINES = 2048 };

typedef struct span {
  const line *lines;
  size_t count;
} span;

static span before(span whole, size_t index) { return (span){whole.lines, index}; }
static span from(span whole, size_t index) { return (span){whole.lines + index, whole.count - index}; }

/* Equal lines keep their order in the file, so only one arrangement is right, however the work is split. */
static bool precedes(line left, line right) {
  const int order = memcmp(left.bytes, right.bytes, left.length < right.length ? left.length : right.length);
  if (order != 0) return order < 0;
  return left.length != right.length ? left.length < right.length : left.bytes < right.bytes;
}

static size_t count_preceding(span sorted, line pivot) {
  size_t low = 0;
  size_t high = sorted.count;
  while (low < high) {
    const size_t middle = low + (high - low) / 2;
    if (precedes(sorted.lines[middle], pivot)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

static void merge_serial(span left, span right, line *output) {
  size_t i = 0;
  size_t j = 0;
  while (i < left.count && j < right.count) {
    *output++ = precedes(left.lines[i], right.lines[j]) ? left.lines[i++] : right.lines[j++];
  }
  while (i < left.count) *output++ = left.lines[i++];
  while (j < right.count) *output++ = right.lines[j++];
}

static void merge(span left, span right, line *output);
FILCH_VOID_TASK(merge, span, span, line *);

/* Cuts both spans at the longer one's median, which leaves two independent merges. */
static void merge(span left, span right, line *output) {
  if (left.count + right.count <= SERIAL_LINES) {
    merge_serial(left, right, output);
    return;
  }
  const span longer = left.count >= right.count ? left : right;
  const span shorter = left.count >= right.count ? right : left;
  const size_t longer_cut = longer.count / 2;
  const size_t shorter_cut = count_preceding(shorter, longer.lines[longer_cut]);
  filch_task(merge) low;
  filch_spawn(merge, &low, before(longer, longer_cut), before(shorter, shorter_cut), output);
  merge(from(longer, longer_cut), from(shorter, shorter_cut), output + longer_cut + shorter_cut);
  filch_sync(merge, &low);
}

/* Both arrays start with the same lines, and swap roles at each level, so nothing is copied back. */
static void sort_serial(line *output, line *scratch, size_t count) {
  if (count < 2) return;
  const size_t half = count / 2;
  sort_serial(scratch, output, half);
  sort_serial(scratch + half, output + half, count - half);
  merge_serial((span){scratch, half}, (span){scratch + half, count - half}, output);
}

static void sort(line *output, line *scratch, size_t count);
FILCH_VOID_TASK(sort, line *, line *, size_t);

static void sort(line *output, line *scratch, size_t count) {
  if (count <= SERIAL_LINES) {
    sort_serial(output, scratch, count);
    return;
  }
  const size_t half = count / 2;
  filch_task(sort) left;
  filch_spawn(sort, &left, scratch, output, half);
  sort(scratch + half, output + half, count - half);
  filch_sync(sort, &left);
  merge((span){scratch, half}, (span){scratch + half, count - half}, output);
}

static timed_run time_sort(void (*sorter)(line *, line *, size_t), line *lines, size_t count) {
  line *scratch = lines_copy(lines, count);
  stopwatch watch = stopwatch_start();
  sorter(lines, scratch, count);
  const timed_run run = stopwatch_lap(&watch, count);
  free(scratch);
  return run;
}

int main(int argc, char **argv) {
  if (argc != 2) fail_usage("FILE (or - for standard input)");
  text file = text_read(argv[1]);
  const size_t count = file.line_count;
  line *expected = lines_copy(file.lines, count);

  const timed_run serial = time_sort(sort_serial, expected, count);
  const timed_run parallel = time_sort(sort, file.lines, count);

  if (memcmp(file.lines, expected, count * sizeof *expected) != 0) fail("the parallel and serial orders differ");
  lines_print(file.lines, count);
  report(stderr, serial, parallel, "sort_lines");
  free(expected);
  text_free(&file);
}
