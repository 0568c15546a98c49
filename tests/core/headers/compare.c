/* The inline assembly of spawn and sync agrees with the plain C that it stands for. */
#include <filch/task.h>
#include <inttypes.h>
#include <stdio.h>

/* A thief trips the limits with the extremes. The values round 2^32 differ only in their upper halves. */
static const int64_t values[] = {INT64_MIN, -1, 0, 1, INT64_C(1) << 32, (INT64_C(1) << 32) + 1, INT64_MAX};
enum { COUNT = sizeof values / sizeof *values };

int main(void) {
  for (size_t i = 0; i < COUNT; i++) {
    for (size_t j = 0; j < COUNT; j++) {
      const int64_t left = values[i];
      const int64_t right = values[j];
      filch_detail_cursor cursor = {.bottom = right};
      if (FILCH_DETAIL_IS_BELOW(left, &cursor.bottom) != (left < right) ||
          FILCH_DETAIL_IS_EQUAL(left, &cursor.bottom) != (left == right)) {
        fprintf(stderr, "%" PRId64 " compares wrongly with %" PRId64 "\n", left, right);
        return 1;
      }
    }
  }
  /* Compared as volatile integers, so that the compiler cannot assume that the two point to different objects. */
  const filch_detail_record *const volatile anywhere = NULL;
  const volatile uintptr_t for_spawn = (uintptr_t)filch_detail_cursor_for_spawn(anywhere);
  return for_spawn != (uintptr_t)&filch_detail_cursor_v1;
}
