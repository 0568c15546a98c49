#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>

#include "tests/algorithms/folds.h"
#include "tests/support/check.h"
#include "tests/support/latch.h"
#include "tests/support/runtimes.h"

/* ---- Against the serial fold ---- */

/* Each byte keeps the least value that it has seen, so any bytes at all are an identity for the result. */
typedef struct minima {
  size_t size, end;
  bool awaits_thief;
  latch last_has_run;
  const unsigned char *identity;
  atomic_size_t merges;
} minima;

static void fold_minima(size_t begin, size_t end, void *accumulator, void *context) {
  minima *const m = context;
  if (end == m->end) latch_open(&m->last_has_run);
  if (m->awaits_thief && filch_worker_index() == 0) latch_wait(&m->last_has_run);
  for (size_t i = begin; i < end; i++) {
    unsigned char *const least = (unsigned char *)accumulator + scrambled(i) / 2 % 65536 * m->size / 65536;
    if ((unsigned char)(scrambled(i) >> 30) < *least) *least = (unsigned char)(scrambled(i) >> 30);
  }
}

static void merge_minima(void *left, void *right, void *context) {
  minima *const m = context;
  m->merges++;
  for (size_t i = 0; i < m->size; i++) {
    const unsigned char value = ((const unsigned char *)right)[i];
    CHECK(value <= m->identity[i]);
    if (value < ((unsigned char *)left)[i]) ((unsigned char *)left)[i] = value;
  }
}

/* One value throughout, one value but for a single byte, or no pattern. */
static unsigned char *make_identity(size_t size, int kind, unsigned *seed) {
  unsigned char *const identity = memset(allocate(size, 1), 250, size);
  if (kind == 1) identity[size * (size_t)(rand_r(seed) % 100) / 100] = 3;
  for (size_t i = 0; i < size && kind == 2; i++) identity[i] = (unsigned char)rand_r(seed);
  return identity;
}

static void check_random_cases(void *unused) {
  (void)unused;
  unsigned seed = 3;
  for (int round = 0; round < 90; round++) {
    const size_t length = 2 + (size_t)rand_r(&seed) % ((size_t)2 << round % 16);
    const size_t end = round % 7 == 0 ? SIZE_MAX : (size_t)rand_r(&seed) + length;
    const size_t grain = round % 2 ? FILCH_AUTO_GRAIN : 1 + (size_t)rand_r(&seed) % (length / 2);
    const size_t size = 1 + (size_t)rand_r(&seed) % ((size_t)64 << round % 8);
    unsigned char *const identity = make_identity(size, round % 3, &seed);
    unsigned char *const expected = memcpy(allocate(size, 1), identity, size);
    unsigned char *const actual = memcpy(allocate(size, 1), identity, size);
    fold_minima(end - length, end, expected, &(minima){.size = size, .last_has_run = LATCH_CLOSED});

    minima m = {size, end, filch_worker_count() > 1 && round % 5 < 2, LATCH_CLOSED, identity, 0};
    cr_assert_eq(filch_parallel_accumulate(end - length, end, grain, actual, size, fold_minima, merge_minima, &m),
                 FILCH_OK);
    cr_assert_eq(memcmp(actual, expected, size), 0, "round %d", round);
    cr_assert(m.merges >= m.awaits_thief && m.merges < filch_worker_count(), "round %d", round);
    free(identity);
    free(expected);
    free(actual);
  }
}

Test(accumulate, matches_the_serial_fold_for_any_size_and_identity) { run_on_each_shape(1, check_random_cases, NULL); }

/* ---- One accumulator for each thread ---- */

/* It owns memory, points into itself, and is over-aligned. */
typedef struct tally {
  _Alignas(512) size_t *sum;
  const struct tally *self;
  size_t slot;
} tally;

typedef struct tallies {
  atomic_size_t made, merged;
} tallies;

static void fold_once_all_have_a_tally(size_t begin, size_t end, void *accumulator, void *context) {
  tally *const own = accumulator;
  tallies *const all = context;
  if (own->sum == NULL) {
    *own = (tally){allocate(1, sizeof *own->sum), own, filch_slot()};
    all->made++;
  }
  CHECK(own->self == own && (uintptr_t)own % 512 == 0 && own->slot == filch_slot());
  while (all->made < filch_worker_count()) sched_yield();
  for (size_t i = begin; i < end; i++) *own->sum += i;
}

static void merge_tallies(void *left, void *right, void *context) {
  const tally *const kept = left;
  const tally *const consumed = right;
  CHECK(kept->self == kept && consumed->self == consumed);
  *kept->sum += *consumed->sum;
  free(consumed->sum);
  ((tallies *)context)->merged++;
}

static void check_tallies(void *unused) {
  (void)unused;
  tally result = {0};
  tallies all = {0};
  cr_assert_eq(
      filch_parallel_accumulate(0, 10000, 1, &result, sizeof result, fold_once_all_have_a_tally, merge_tallies, &all),
      FILCH_OK);
  cr_assert_eq(*result.sum, (size_t)10000 * 9999 / 2);
  cr_assert(all.made == filch_worker_count() && all.merged == all.made - 1);
  free(result.sum);
}

Test(accumulate, each_thread_has_one_aligned_accumulator_that_never_moves_and_is_consumed_once) {
  run_on_each_shape(1, check_tallies, NULL);
}

/* ---- Nesting, from several callers ---- */

static void add(void *left, void *right, void *context) {
  (void)context;
  *(size_t *)left += *(const size_t *)right;
}

/* Another fold into this accumulator during the inner loop would be lost. */
static void count_leaves(size_t begin, size_t end, void *count, void *depth) {
  for (size_t i = begin; i < end; i++) {
    const size_t before = *(size_t *)count;
    size_t below = *(const int *)depth == 0;
    if (below == 0) {
      int inner = *(const int *)depth - 1;
      CHECK(filch_parallel_accumulate(0, 12, i % 2, &below, sizeof below, count_leaves, add, &inner) == FILCH_OK);
    } else if (i == 0) {
      sched_yield();
    }
    *(size_t *)count = before + below;
  }
}

static void count_all_leaves(void *count) { count_leaves(0, 1, count, &(int){3}); }

static void *call_in(void *runtime) {
  size_t count = 0;
  CHECK(filch_runtime_run(runtime, count_all_leaves, &count) == FILCH_OK && count == (size_t)12 * 12 * 12);
  return NULL;
}

Test(accumulate, nests_and_serves_several_callers_at_once) {
  filch_runtime *const runtime = create_runtime((filch_runtime_config){.workers = 4});
  pthread_t callers[4];
  for (size_t i = 0; i < 4; i++) cr_assert_eq(pthread_create(&callers[i], NULL, call_in, runtime), 0);
  for (size_t i = 0; i < 4; i++) cr_assert_eq(pthread_join(callers[i], NULL), 0);
  cr_assert_eq(filch_runtime_destroy(runtime), FILCH_OK);
}

Test(accumulate, refuses_null_arguments_and_impossible_sizes) {
  float sum = 0;
  cr_assert_eq(filch_parallel_accumulate(0, 9, 0, NULL, 4, fold_floats, merge_floats, NULL), FILCH_NULL_ARGUMENT);
  cr_assert_eq(filch_parallel_accumulate(0, 9, 0, &sum, 4, NULL, merge_floats, NULL), FILCH_NULL_ARGUMENT);
  cr_assert_eq(filch_parallel_accumulate(0, 9, 0, &sum, 4, fold_floats, NULL, NULL), FILCH_NULL_ARGUMENT);
  cr_assert_eq(filch_parallel_accumulate(0, 9, 0, &sum, SIZE_MAX, fold_floats, merge_floats, NULL), FILCH_NO_MEMORY);
  cr_assert(sum == 0);
}
