/* Each phase of a sort is shared, however few the elements, and thieves get the caller's context and mode. */
#include <fenv.h>
#include <sched.h>
#include <stdatomic.h>

#include "tests/support/runtimes.h"

enum { COUNT = 32 };

typedef struct meeting {
  bool is_for_last_merge;
  atomic_uint workers_seen; /* A bit each. */
  atomic_int strangers;     /* Comparisons in the wrong context or mode. */
} meeting;

/* The keys are the even numbers, scattered, and then the odd ones. So only the last merge compares odd with even; and
 * the first block of each half, [0 10 20 30] or one more, compares its first key with its third. */
static int key_at(int index) { return index * 10 % COUNT + index / (COUNT / 2); }

/* The last merge's cuts are sought before it is shared, and never at the ends. */
static bool is_in_phase(const meeting *shared, int left, int right) {
  if (shared->is_for_last_merge) return (left == 0 && right == 1) || (left == COUNT - 2 && right == COUNT - 1);
  return (left == key_at(0) && right == key_at(2)) || (left == key_at(16) && right == key_at(18));
}

static int compare_when_both_have_come(const void *left, const void *right, void *context) {
  meeting *const shared = context;
  shared->strangers += filch_context_get() != shared || fegetround() != FE_UPWARD;
  if (is_in_phase(shared, *(const int *)left, *(const int *)right)) {
    shared->workers_seen |= 1U << filch_worker_index();
    while (shared->workers_seen != 3) sched_yield();
  }
  return *(const int *)left - *(const int *)right;
}

static void sort_keys(void *shared) {
  int keys[COUNT];
  for (int i = 0; i < COUNT; i++) keys[i] = key_at(i);
  fesetround(FE_UPWARD);
  const filch_status status = filch_parallel_sort(keys, COUNT, sizeof *keys, compare_when_both_have_come, shared);
  fesetround(FE_TONEAREST);
  cr_assert_eq(status, FILCH_OK);
  for (int i = 0; i < COUNT; i++) cr_assert_eq(keys[i], i);
}

static void do_nothing(void *unused) { (void)unused; }

/* The older spawn fixes the scope's mode before the sort's is set. */
static void sort_under_a_spawn(void *shared) { filch_join(sort_keys, shared, do_nothing, NULL); }

static void sort_in_context(void *shared) { filch_context_run(shared, sort_under_a_spawn, shared); }

static void expect_meeting(bool is_for_last_merge) {
  meeting shared = {.is_for_last_merge = is_for_last_merge};
  run_on_workers(2, sort_in_context, &shared);
  cr_assert_eq(shared.workers_seen, 3);
  cr_assert_eq(shared.strangers, 0);
}

Test(sharing, the_halves_of_a_short_array_are_sorted_at_once) { expect_meeting(false); }

Test(sharing, the_ends_of_its_last_merge_are_merged_at_once) { expect_meeting(true); }
