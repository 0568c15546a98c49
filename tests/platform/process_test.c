#include "runtime/platform/process.h"

#include <criterion/criterion.h>

#include "tests/platform/masks.h"
#include "tests/support/latch.h"

static uint32_t forks_in_child, exit_marks;
static _Thread_local uint32_t own_mark;
static latch is_watched = LATCH_CLOSED;
static latch may_end = LATCH_CLOSED;

static void after_fork_in_child(void) { forks_in_child++; }
static void thread_exit(void) { exit_marks += own_mark; }

static const filch_process_hooks hooks = {after_fork_in_child, thread_exit};

static void install(void) { cr_assert(filch_process_install_hooks(&hooks)); }

TestSuite(process, .init = install);

static bool saw_one_fork_as_child(void *unused) {
  (void)unused;
  return forks_in_child == 1 && filch_process_watch_thread();
}

Test(process, fork_hooks_run_once_however_often_they_are_installed) {
  install();
  cr_assert(holds_in_child(saw_one_fork_as_child, NULL));
  cr_assert(forks_in_child == 0);
}

static void *mark_and_watch(void *watches) {
  own_mark = 7;
  for (uintptr_t i = 0; i < (uintptr_t)watches; i++) filch_process_watch_thread();
  return NULL;
}

Test(process, only_a_watched_thread_reports_its_exit_and_only_once) {
  run_on_outside_thread(mark_and_watch, (void *)0);
  cr_assert_eq(exit_marks, 0);
  run_on_outside_thread(mark_and_watch, (void *)2);
  cr_assert_eq(exit_marks, 7);
}

static void *watch_and_wait(void *succeeded) {
  own_mark = 7;
  *(bool *)succeeded = filch_process_watch_thread();
  latch_open(&is_watched);
  latch_wait(&may_end);
  return NULL;
}

Test(process, unwatching_silences_live_threads_and_refuses_new_ones) {
  bool succeeded = false;
  pthread_t thread;
  cr_assert_eq(pthread_create(&thread, NULL, watch_and_wait, &succeeded), 0);
  latch_wait(&is_watched);
  filch_process_unwatch_threads();
  latch_open(&may_end);
  cr_assert_eq(pthread_join(thread, NULL), 0);
  cr_assert(succeeded);
  cr_assert_eq(exit_marks, 0);

  pthread_key_t strangers_key;
  cr_assert_eq(pthread_key_create(&strangers_key, NULL), 0);
  cr_assert_not(filch_process_watch_thread());
  cr_assert_null(pthread_getspecific(strangers_key));
  filch_process_unwatch_threads();
  cr_assert_eq(pthread_key_delete(strangers_key), 0);
}
