#define FILCH_SERIAL

#include <sched.h>

#include "tests/support/runtimes.h"

typedef struct counts {
  size_t made, finished;
} counts;

static int make(void *item, bool *is_end, void *context) {
  (void)item;
  counts *const all = context;
  *is_end = all->made == 100;
  return all->made++ != all->finished;
}

static int finish(void *item, void *context) {
  (void)item;
  sched_yield();
  ((counts *)context)->finished++;
  return 0;
}

static void run_pipeline(void *all) {
  const filch_stage stage = {finish, FILCH_STAGE_PARALLEL};
  char items[8];
  cr_assert_eq(filch_parallel_pipeline(items, sizeof items, 1, make, &stage, 1, NULL, all, NULL), FILCH_OK);
}

Test(serial, items_pass_one_by_one_on_the_caller) {
  counts all = {0};
  cr_assert_eq(run_on_workers(4, run_pipeline, &all).steals, 0);
  cr_assert_eq(all.finished, 100);
}
