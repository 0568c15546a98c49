#include "tests/algorithms/loop_kinds.h"

#include <stdlib.h>

typedef struct adapter {
  size_t offset;
  filch_loop_body body;
  void *context;
} adapter;

static void require_ok(filch_status status) {
  if (status != FILCH_OK) abort();
}

static size_t length_of(size_t begin, size_t end) { return begin < end ? end - begin : 0; }

static void visit_rows(size_t row_begin, size_t row_end, size_t column_begin, size_t column_end, void *context) {
  const adapter *a = context;
  if (column_begin != 0 || column_end != 1) abort();
  a->body(a->offset + row_begin, a->offset + row_end, a->context);
}

static void visit_columns(size_t row_begin, size_t row_end, size_t column_begin, size_t column_end, void *context) {
  const adapter *a = context;
  if (row_begin != 0 || row_end != 1) abort();
  a->body(a->offset + column_begin, a->offset + column_end, a->context);
}

static void by_rows(size_t begin, size_t end, size_t grain, filch_loop_body body, void *context) {
  filch_parallel_for_2d(length_of(begin, end), 1, grain, 1, visit_rows, &(adapter){begin, body, context});
}

static void by_columns(size_t begin, size_t end, size_t grain, filch_loop_body body, void *context) {
  filch_parallel_for_2d(1, length_of(begin, end), 1, grain, visit_columns, &(adapter){begin, body, context});
}

static int visit_index(size_t index, void *context) {
  const adapter *a = context;
  a->body(index, index + 1, a->context);
  return 0;
}

static void by_try(size_t begin, size_t end, size_t grain, filch_loop_body body, void *context) {
  require_ok(filch_parallel_try(begin, end, grain, visit_index, &(adapter){0, body, context}, NULL, NULL));
}

static void visit_fold(size_t begin, size_t end, void *accumulator, void *context) {
  (void)accumulator;
  const adapter *a = context;
  a->body(begin, end, a->context);
}

static void skip_fold(size_t begin, size_t end, void *accumulator, void *context) {
  (void)begin, (void)end, (void)accumulator, (void)context;
}

static void skip_merge(void *left, void *right, void *context) { (void)left, (void)right, (void)context; }

static void by_reduce(size_t begin, size_t end, size_t grain, filch_loop_body body, void *context) {
  char small = 0;
  require_ok(filch_parallel_reduce(begin, end, grain, &small, 1, visit_fold, skip_merge, &(adapter){0, body, context}));
}

static void by_large_reduce(size_t begin, size_t end, size_t grain, filch_loop_body body, void *context) {
  char large[1000] = {0};
  require_ok(filch_parallel_reduce(begin, end, grain, large, sizeof large, visit_fold, skip_merge,
                                   &(adapter){0, body, context}));
}

static void by_accumulate(size_t begin, size_t end, size_t grain, filch_loop_body body, void *context) {
  char large[1000] = {1};
  require_ok(filch_parallel_accumulate(begin, end, grain, large, sizeof large, visit_fold, skip_merge,
                                       &(adapter){0, body, context}));
}

static void by_scan_fold(size_t begin, size_t end, size_t grain, filch_loop_body body, void *context) {
  char total = 0;
  require_ok(filch_parallel_scan(begin, end, grain, &total, 1, visit_fold, skip_merge, skip_fold,
                                 &(adapter){0, body, context}));
}

static void by_scan_write(size_t begin, size_t end, size_t grain, filch_loop_body body, void *context) {
  char total = 0;
  require_ok(filch_parallel_scan(begin, end, grain, &total, 1, skip_fold, skip_merge, visit_fold,
                                 &(adapter){0, body, context}));
}

const any_loop loop_kinds[LOOP_KINDS] = {filch_parallel_for, by_rows,      by_columns,    by_try,       by_reduce,
                                         by_large_reduce,    by_scan_fold, by_scan_write, by_accumulate};
