/* This file is serial, in a program whose other files are not. */
#define FILCH_SERIAL

#include "tests/support/environment.h"
#include "tests/support/fib.h"
#include "tests/support/runtimes.h"
#include "tests/support/threads.h"

TestSuite(serial, .timeout = 60);

static char trail[8];

static size_t mark(char letter) {
  trail[strlen(trail)] = letter;
  return strlen(trail);
}
FILCH_TASK(size_t, mark, char);

static void mark_first_of(void *text) { (void)mark(*(const char *)text); }

static void expect_program_order(void *unused) {
  (void)unused;
  filch_task(mark) first;
  filch_task(mark) second;
  filch_spawn(mark, &first, 'a');
  (void)mark('b');
  filch_spawn_if(true, mark, &second, 'c');
  filch_join(mark_first_of, "d", mark_first_of, "e");
  cr_assert_str_eq(trail, "abcde");
  cr_assert_eq(filch_sync(mark, &first), 1);
  cr_assert_eq(filch_sync(mark, &second), 3);
  cr_assert(fib_works());
  cr_assert_not(filch_wants_tasks());
}

Test(serial, spawns_are_calls_and_start_no_thread) {
  use_default_workers("4");
  expect_program_order(NULL);
  cr_assert_eq(count_worker_threads(), 0);
}

Test(serial, nothing_is_stolen_inside_a_runtime) {
  cr_assert_eq(run_on_workers(4, expect_program_order, NULL).steals, 0);
}
