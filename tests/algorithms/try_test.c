#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "tests/support/latch.h"
#include "tests/support/runtimes.h"

enum { LENGTH = 5000 };

typedef struct minefield {
  int errors[LENGTH];
  atomic_uchar visits[LENGTH];
} minefield;

static int step(size_t index, void *context) {
  minefield *field = context;
  field->visits[index]++;
  return field->errors[index];
}

static void check_minefields(void *unused) {
  (void)unused;
  unsigned seed = 1;
  for (int round = 0; round < 60; round++) {
    minefield field = {0};
    size_t lowest = LENGTH;
    for (int mine = 0; mine < round % 6; mine++) {
      const size_t at = (size_t)rand_r(&seed) % LENGTH;
      field.errors[at] = -1 - (int)at;
      if (at < lowest) lowest = at;
    }
    size_t index = 0;
    int error = 1;
    const filch_status status = filch_parallel_try(0, LENGTH, (size_t)round % 5, step, &field, &index, &error);
    cr_assert_eq(status, lowest < LENGTH ? FILCH_FAILED : FILCH_OK);
    cr_assert_eq(index, lowest);
    cr_assert_eq(error, lowest < LENGTH ? field.errors[lowest] : 0);
    size_t wrong_visits = 0;
    for (size_t i = 0; i < LENGTH; i++) wrong_visits += i <= lowest ? field.visits[i] != 1 : field.visits[i] > 1;
    cr_assert_eq(wrong_visits, 0);
  }
}

Test(try, reports_the_lowest_failure_and_runs_all_below_it) { run_on_each_shape(1, check_minefields, NULL); }

static int fail_high_then_low(size_t index, void *high_has_failed) {
  if (index == 3) latch_wait(high_has_failed);
  if (index == 500) latch_open(high_has_failed);
  return index == 500 || index == 3 ? (int)index : 0;
}

static void check_late_low_failure(void *unused) {
  (void)unused;
  latch high_has_failed = LATCH_CLOSED;
  size_t index = 0;
  int error = 0;
  cr_assert_eq(filch_parallel_try(0, 1000, FILCH_AUTO_GRAIN, fail_high_then_low, &high_has_failed, &index, &error),
               FILCH_FAILED);
  cr_assert(index == 3 && error == 3);
}

Test(try, a_lower_failure_wins_though_it_comes_later) { run_on_each_shape(2, check_late_low_failure, NULL); }

static int fail_at_1000(size_t index, void *unused) {
  (void)unused;
  return index == 1000;
}

static void check_endless_search(void *unused) {
  (void)unused;
  for (size_t grain = 0; grain < 3; grain++) {
    size_t index = 0;
    cr_assert_eq(filch_parallel_try(0, SIZE_MAX, grain, fail_at_1000, NULL, &index, NULL), FILCH_FAILED);
    cr_assert_eq(index, 1000);
  }
}

Test(try, stops_early_in_a_range_that_could_never_be_finished) { run_on_each_shape(1, check_endless_search, NULL); }

enum { LONG_RANGE = 100000000 };

typedef struct meeting {
  size_t grain;
  atomic_size_t arrivals, first_indices[2];
  latch both_have_arrived;
} meeting;

/* The first two calls block, so they come from two threads. */
static int meet_and_fail(size_t index, void *context) {
  meeting *const m = context;
  const size_t order = m->arrivals++;
  if (order < 2) m->first_indices[order] = index;
  if (order == 1) latch_open(&m->both_have_arrived);
  latch_wait(&m->both_have_arrived);
  return 1;
}

static void check_thief_starts_at_the_front(void *unused) {
  (void)unused;
  for (size_t round = 0; round < 20; round++) { /* The later calls have a history. */
    meeting m = {.grain = round % 2 * 64, .both_have_arrived = LATCH_CLOSED};
    size_t index = 0;
    cr_assert_eq(filch_parallel_try(5, round < 10 ? LONG_RANGE : 1000, m.grain, meet_and_fail, &m, &index, NULL),
                 FILCH_FAILED);
    cr_assert_eq(index, 5);
    cr_assert_eq(m.first_indices[0] + m.first_indices[1], 5 + 5 + (m.grain > 0 ? m.grain : 1));
  }
}

Test(try, a_second_thread_takes_the_next_chunk_and_not_the_far_half) {
  run_on_workers(2, check_thief_starts_at_the_front, NULL);
}

static int note_thread(size_t index, void *threads) {
  ((size_t *)threads)[index] = filch_worker_index();
  if (index % 50 == 0) sched_yield();
  return 0;
}

static void check_chunks_stay_whole(void *unused) {
  (void)unused;
  enum { BEGIN = 3, GRAIN = 64 };
  static size_t threads[LENGTH];
  cr_assert_eq(filch_parallel_try(BEGIN, LENGTH, GRAIN, note_thread, threads, NULL, NULL), FILCH_OK);
  size_t strays = 0;
  for (size_t i = BEGIN; i < LENGTH; i++) strays += threads[i] != threads[i - (i - BEGIN) % GRAIN];
  cr_assert_eq(strays, 0);
}

Test(try, each_chunk_of_a_grain_runs_on_one_thread) { run_on_each_shape(2, check_chunks_stay_whole, NULL); }

Test(try, refuses_a_null_body) {
  cr_assert_eq(filch_parallel_try(0, 1, 0, NULL, NULL, NULL, NULL), FILCH_NULL_ARGUMENT);
}
