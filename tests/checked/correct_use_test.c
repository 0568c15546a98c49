/* The checked build lets through everything that the rules allow. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "tests/support/child.h"
#include "tests/support/runtimes.h"

static long fib(int n);
FILCH_TASK(long, fib, int);

static long fib(int n) {
  if (n < 2) return n;
  filch_task(fib) tasks[2];
  filch_spawn(fib, &tasks[0], n - 1);
  filch_spawn_if(n % 3 != 0, fib, &tasks[1], n - 2);
  const long first = filch_sync(fib, &tasks[n % 2]);
  return first + filch_sync(fib, &tasks[1 - n % 2]);
}

static atomic_long total;

static int add_fib(void *n) {
  total += fib(*(const int *)n);
  return 0;
}

static void *wait_for_group(void *group) { return filch_group_wait(group, NULL) == FILCH_OK ? group : NULL; }

static void use_tasks_and_groups(void *unused) {
  (void)unused;
  filch_task(fib) window[3];
  long sum = 0;
  for (int i = 0; i < 23; i++) {
    if (i >= 3) sum += filch_sync(fib, &window[i % 3]);
    if (i < 20) filch_spawn(fib, &window[i % 3], i);
  }
  cr_assert_eq(sum, 10945);

  total = 0;
  filch_group groups[2];
  for (int i = 0; i < 2; i++) filch_group_init(&groups[i]);
  for (int n = 0; n < 20; n++) filch_group_spawn(&groups[n % 2], add_fib, &n, sizeof n);
  pthread_t waiter;
  cr_assert_eq(pthread_create(&waiter, NULL, wait_for_group, &groups[0]), 0);
  cr_assert_eq(pthread_join(waiter, NULL), 0);
  cr_assert_eq(filch_group_wait(&groups[1], NULL), FILCH_OK);
  cr_assert_eq(filch_group_wait(&groups[1], NULL), FILCH_OK);
  cr_assert_eq(total, 10945);
}

Test(checked, any_order_of_syncs_and_waits_passes) { run_on_each_shape(1, use_tasks_and_groups, NULL); }

Test(checked, futures_whose_addresses_are_reused_pass) {
  filch_pool *pool = NULL;
  cr_assert_eq(filch_pool_create(NULL, &pool), FILCH_OK);
  int n = 5;
  for (int i = 0; i < 3000; i++) {
    filch_future *future = NULL;
    cr_assert_eq(filch_pool_submit(pool, add_fib, &n, &future), FILCH_OK);
    cr_assert_eq(filch_future_wait(future, NULL), FILCH_OK);
    filch_future_release(future);
  }
  cr_assert_eq(filch_pool_destroy(pool), FILCH_OK);
  cr_assert_eq(total, 15000);
}

static void leave(void) { exit(0); /* NOLINT(concurrency-mt-unsafe): only this thread exits. */ }
FILCH_VOID_TASK(leave);

static void exit_in_a_task(void *unused) {
  (void)unused;
  filch_task(fib) older;
  filch_task(leave) last;
  filch_spawn(fib, &older, 10);
  filch_spawn(leave, &last);
  filch_sync(leave, &last);
  (void)filch_sync(fib, &older);
}

Test(checked, exit_in_a_task_passes) { cr_assert(passes_in_child(exit_in_a_task, NULL)); }
