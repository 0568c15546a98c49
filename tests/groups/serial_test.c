#define FILCH_SERIAL

#include "tests/groups/fixture.h"
#include "tests/groups/random_dependencies.h"

static void run_tree_and_chain(void *unused) {
  (void)unused;
  tally counts;
  tally_init(&counts);
  for (size_t round = 0; round < 2; round++) {
    counts.runs = 0;
    spawn_node(&counts, grow_tree, 16);
    spawn_node(&counts, grow_chain, 300000);
    expect_success(&counts, 131071 + 300001);
  }
}

Test(serial, a_group_stays_on_the_caller) { cr_assert_eq(run_on_workers(4, run_tree_and_chain, NULL).steals, 0); }

static void run_dependent_tasks(void *unused) {
  (void)unused;
  filch_group group;
  filch_group_init(&group);
  cr_assert(matches_serial_order(&group, 1, 6000));
}

Test(serial, dependent_tasks_stay_on_the_caller) {
  cr_assert_eq(run_on_workers(4, run_dependent_tasks, NULL).steals, 0);
}
