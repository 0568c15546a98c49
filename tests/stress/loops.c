/* Loops, reductions and scans. Children are spread evenly over a range that has other, empty indices between them. */
#include <time.h>

#include "tests/stress/node.h"

typedef struct range {
  node *parent;
  size_t begin, end, stride, grain;
  size_t failing; /* A search fails at every third index from here on. */
  uint8_t *visits;
} range;

static range open_range(node *parent, dice *luck) {
  static const size_t strides[] = {1, 1, 1, 2, 7, 60};
  static const size_t grains[] = {FILCH_AUTO_GRAIN, FILCH_AUTO_GRAIN, FILCH_AUTO_GRAIN, 1, 1, 3, 50};
  const size_t stride = parent->child_count > 64 ? 1 : PICK(luck, strides);
  const size_t length = stride * parent->child_count;
  const size_t begin = one_in(luck, 8) ? SIZE_MAX - length : roll_below(luck, 100);
  return (range){parent, begin, begin + length, stride, PICK(luck, grains), begin + length, allocate(length, 1)};
}

static void close_range(const range *self) {
  for (size_t i = self->begin; i < self->end; i++) CHECK(self->visits[i - self->begin] == 1 || i > self->failing);
  free(self->visits);
}

static void visit_index(const range *self, size_t index) {
  CHECK(index >= self->begin && index < self->end);
  const size_t offset = index - self->begin;
  CHECK(self->visits[offset]++ == 0);
  if (offset % self->stride == 0) (void)run_node(&self->parent->children[offset / self->stride]);
}

static void visit_chunk(size_t begin, size_t end, void *context) {
  const range *const self = context;
  CHECK(begin < end && (self->grain == FILCH_AUTO_GRAIN || end - begin <= self->grain));
  for (size_t i = begin; i < end; i++) visit_index(self, i);
}

static void visit_typed(size_t index, const range *self) { visit_index(self, index); }
FILCH_LOOP(visit_typed, size_t, const range *);

void run_as_loop(node *self, dice *luck) {
  range all = open_range(self, luck);
  if (one_in(luck, 3)) {
    filch_for(visit_typed, all.begin, all.end, &all);
  } else {
    filch_parallel_for(all.begin, all.end, all.grain, visit_chunk, &all);
  }
  close_range(&all);
}

/* A range without a parent is a rehearsal, which only takes time. */
static void rehearse_or_visit_chunk(size_t begin, size_t end, void *context) {
  const range *const self = context;
  if (self->parent != NULL) {
    visit_chunk(begin, end, context);
  } else if (begin == self->begin) {
    nanosleep(&(struct timespec){.tv_nsec = 20000}, NULL);
  }
}

/* A loop that took long enough last time is broadcast, unless it is inside a task. */
void run_as_repeated_loop(node *self, dice *luck) {
  range all = open_range(self, luck);
  all.grain = FILCH_AUTO_GRAIN;
  for (uint32_t rehearsals = 1 + roll_below(luck, 3); rehearsals > 0; rehearsals--) {
    filch_parallel_for(all.begin, all.end, all.grain, rehearse_or_visit_chunk, &(range){.begin = all.begin});
  }
  filch_parallel_for(all.begin, all.end, all.grain, rehearse_or_visit_chunk, &all);
  close_range(&all);
}

static void visit_tile(size_t row_begin, size_t row_end, size_t column_begin, size_t column_end, void *context) {
  const range *const self = context;
  for (size_t row = row_begin; row < row_end; row++) {
    const size_t start = self->begin + row * self->stride;
    visit_chunk(start + column_begin, start + column_end, context);
  }
}

void run_as_tiles(node *self, dice *luck) {
  range all = open_range(self, luck);
  filch_parallel_for_2d(self->child_count, all.stride, roll_below(luck, 3), all.grain, visit_tile, &all);
  close_range(&all);
}

static int try_index(size_t index, void *context) {
  const range *const self = context;
  visit_index(self, index);
  return index >= self->failing && (index - self->failing) % 3 == 0 ? (int)(index - self->failing) + 1 : 0;
}

void run_as_search(node *self, dice *luck) {
  range all = open_range(self, luck);
  if (one_in(luck, 2)) all.failing = all.begin + roll_below(luck, (uint32_t)(all.end - all.begin));
  size_t index = 0;
  int error = 0;
  const filch_status status = filch_parallel_try(all.begin, all.end, all.grain, try_index, &all, &index, &error);
  const bool should_fail = all.failing != all.end;
  CHECK(status == (should_fail ? FILCH_FAILED : FILCH_OK) && index == all.failing && error == should_fail);
  for (uint32_t i = 0; i < self->child_count; i++) {
    if (all.visits[i * all.stride] == 0) skip_node(&self->children[i]);
  }
  close_range(&all);
}

/* The digits of a number, modulo 2^64: appending is associative, and not commutative. */
typedef struct digits {
  uint64_t value, scale;
} digits;

static void append_digits(void *left, void *right, void *context) {
  (void)context;
  digits *const high = left;
  const digits *const low = right;
  *high = (digits){high->value * low->scale + low->value, high->scale * low->scale};
}

static void fold_digits(size_t begin, size_t end, void *accumulator, void *context) {
  for (size_t i = begin; i < end; i++) append_digits(accumulator, &(digits){i, 1000003}, context);
}

static bool has_digits_of(const digits *found, size_t begin, size_t end) {
  digits expected = {0, 1};
  fold_digits(begin, end, &expected, NULL);
  return found->value == expected.value && found->scale == expected.scale;
}

static void fold_and_visit(size_t begin, size_t end, void *accumulator, void *context) {
  visit_chunk(begin, end, context);
  fold_digits(begin, end, accumulator, context);
}

static void count_and_visit(size_t begin, size_t end, void *count, void *context) {
  const size_t before = *(size_t *)count;
  visit_chunk(begin, end, context);
  *(size_t *)count = before + (end - begin);
}

static void add_counts(void *left, void *right, void *context) {
  (void)context;
  *(size_t *)left += *(const size_t *)right;
}

static void run_as_accumulation(node *self, dice *luck) {
  range all = open_range(self, luck);
  size_t count = 0;
  CHECK(filch_parallel_accumulate(all.begin, all.end, all.grain, &count, sizeof count, count_and_visit, add_counts,
                                  &all) == FILCH_OK);
  CHECK(count == all.end - all.begin);
  close_range(&all);
}

static size_t visit_and_count(size_t index, const range *self) {
  visit_index(self, index);
  return index - self->begin + 1;
}
FILCH_REDUCTION(size_t, visit_and_count, FILCH_SUM, size_t, const range *);

static void run_as_typed_reduction(node *self, dice *luck) {
  range all = open_range(self, luck);
  const size_t length = all.end - all.begin;
  CHECK(filch_reduce(visit_and_count, all.begin, all.end, 7, &all) == 7 + length * (length + 1) / 2);
  close_range(&all);
}

void run_as_reduction(node *self, dice *luck) {
  if (one_in(luck, 2)) {
    (one_in(luck, 2) ? run_as_accumulation : run_as_typed_reduction)(self, luck);
    return;
  }
  range all = open_range(self, luck);
  digits total[40] = {{0, 1}}; /* Large accumulators take another path. */
  const size_t size = one_in(luck, 4) ? sizeof total : sizeof *total;
  CHECK(filch_parallel_reduce(all.begin, all.end, all.grain, total, size, fold_and_visit, append_digits, &all) ==
        FILCH_OK);
  CHECK(has_digits_of(total, all.begin, all.end));
  close_range(&all);
}

static void check_prefix(size_t begin, size_t end, void *accumulator, void *context) {
  CHECK(has_digits_of(accumulator, ((const range *)context)->begin, begin));
  fold_and_visit(begin, end, accumulator, context);
}

void run_as_scan(node *self, dice *luck) {
  range all = open_range(self, luck);
  digits total = {0, 1};
  CHECK(filch_parallel_scan(all.begin, all.end, all.grain, &total, sizeof total, fold_digits, append_digits,
                            check_prefix, &all) == FILCH_OK);
  CHECK(has_digits_of(&total, all.begin, all.end));
  close_range(&all);
}
