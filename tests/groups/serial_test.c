#define FILCH_SERIAL

#include "tests/groups/fixture.h"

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
