/* Loops, filch_join and sort. */
#include <filch/sort.h>
#include <filch/task.h>

#include "races/access.h"
#include "races/loop.h"

WRAP(void, filch_join, filch_function first, void *first_context, filch_function second, void *second_context) {
  if (is_library_calling()) {
    REAL(filch_join)(first, first_context, second, second_context);
    return;
  }
  loop both;
  begin_loop(&both, FORK_JOIN, CALLER, axis_of(0, 2, 1));
  RUN_INDEX(&both, first(first_context));
  RUN_INDEX(&both, second(second_context));
  end_loop(&both);
}

WRAP(void, filch_parallel_for, size_t begin, size_t end, size_t grain, filch_loop_body body, void *context) {
  if (is_library_calling() || begin >= end) {
    REAL(filch_parallel_for)(begin, end, grain, body, context);
    return;
  }
  loop self;
  begin_loop(&self, FORK_LOOP, CALLER, axis_of(begin, end, grain));
  branch step;
  begin_index(&self, &step);
  for (size_t next = 0; begin < end; begin = next) {
    next = end_of_chunk(begin, end, self.indices.grain);
    FILCH_DETAIL_CHECK_CALL(body(begin, next, context));
    if (next < end) next_index(&self, &step, NULL);
  }
  end_step(&self, &step, NULL);
  end_loop(&self);
}

WRAP(void, filch_parallel_for_2d, size_t rows, size_t columns, size_t row_grain, size_t column_grain,
     filch_tile_body body, void *context) {
  if (rows == 0 || columns == 0) return;
  loop self;
  begin_loop(&self, FORK_TILES, CALLER, axis_of(0, rows, row_grain));
  self.columns = axis_of(0, columns, column_grain);
  for (size_t row = 0, next_row = 0; row < rows; row = next_row) {
    next_row = end_of_chunk(row, rows, self.indices.grain);
    for (size_t column = 0, next_column = 0; column < columns; column = next_column) {
      next_column = end_of_chunk(column, columns, self.columns.grain);
      RUN_INDEX(&self, body(row, next_row, column, next_column, context));
    }
  }
  end_loop(&self);
}

/* Stops at a failure, and leaves `index` there. */
static int try_chunk(size_t *index, size_t end, filch_try_body body, void *context) {
  for (; *index < end; ++*index) {
    const int error = body(*index, context);
    if (error != 0) return error;
  }
  return 0;
}

WRAP(filch_status, filch_parallel_try, size_t begin, size_t end, size_t grain, filch_try_body body, void *context,
     size_t *index, int *error) {
  if (is_library_calling() || begin >= end || body == NULL) {
    return REAL(filch_parallel_try)(begin, end, grain, body, context, index, error);
  }
  loop self;
  begin_loop(&self, FORK_LOOP, CALLER, axis_of(begin, end, grain));
  int failure = 0;
  while (begin < end && failure == 0) {
    RUN_INDEX(&self, failure = try_chunk(&begin, end_of_chunk(begin, end, self.indices.grain), body, context));
  }
  end_loop(&self);
  if (index != NULL) *index = begin;
  if (error != NULL) *error = failure;
  return failure != 0 ? FILCH_FAILED : FILCH_OK;
}

/* ---- Sort. Any two comparisons count as parallel. ---- */

typedef struct sorting {
  loop loop;
  filch_compare compare;
  void *context;
} sorting;

static int compare_in_branch(const void *left, const void *right, void *context) {
  sorting *const self = context;
  int order = 0;
  CALL_FROM_LIBRARY(self->loop.checker->timeline,
                    RUN_INDEX(&self->loop, order = self->compare(left, right, self->context)));
  return order;
}

WRAP(filch_status, filch_parallel_sort, void *elements, size_t count, size_t size, filch_compare compare,
     void *context) {
  timeline *const own = own_timeline();
  sorting self = {.compare = compare, .context = context};
  begin_loop(&self.loop, FORK_SORT, CALLER, axis_of(0, SIZE_MAX, 1));
  enter_library(own);
  const filch_status status =
      REAL(filch_parallel_sort)(elements, count, size, compare != NULL ? compare_in_branch : NULL, &self);
  leave_library(own);
  end_loop(&self.loop);
  if (status == FILCH_OK && count > 1) CHECK_WRITE(elements, count * size);
  return status;
}
