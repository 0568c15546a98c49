/* The public deque, with real thieves. */
#include <criterion/criterion.h>
#include <filch/deque.h>
#include <pthread.h>
#include <sched.h>

#include "runtime/platform/heavy_fence.h"

enum { ITEMS = 300000, THIEVES = 2 };

static filch_deque *deque;
static _Atomic int takings[ITEMS], steals;
static _Atomic bool is_over;

static void *rob(void *unused) {
  for (void *entry = NULL; !is_over;) {
    if (!filch_deque_steal(deque, &entry)) continue;
    ++*(_Atomic int *)entry;
    steals++;
  }
  return unused;
}

static void each_is_taken_once(filch_heavy_fence_function heavy_fence) {
  cr_assert_eq(filch_deque_create(heavy_fence, &deque), FILCH_OK);
  pthread_t thieves[THIEVES];
  for (size_t i = 0; i < THIEVES; i++) cr_assert_eq(pthread_create(&thieves[i], NULL, rob, NULL), 0);
  unsigned seed = 1;
  int pops = 0;
  bool all_fit = true;
  for (size_t i = 0; i < ITEMS; i++) {
    all_fit &= filch_deque_push(deque, (void *)&takings[i]) == FILCH_OK;
    for (void *entry = NULL; i < ITEMS - 100 && rand_r(&seed) % 2 == 0 && filch_deque_pop(deque, &entry); pops++) {
      ++*(_Atomic int *)entry;
    }
  }
  cr_assert(all_fit);
  while (pops + steals < ITEMS) sched_yield(); /* The thieves must reach the rest without the owner's help. */
  is_over = true;
  for (size_t i = 0; i < THIEVES; i++) pthread_join(thieves[i], NULL);
  size_t once = 0;
  for (size_t i = 0; i < ITEMS; i++) once += takings[i] == 1;
  cr_assert_eq(once, ITEMS);
  cr_assert_geq(steals, 100);
  filch_deque_destroy(deque);
}

Test(standalone, fenced, .timeout = 60) { each_is_taken_once(NULL); }

Test(standalone, with_a_heavy_fence, .timeout = 60) {
  if (!filch_heavy_fence_enable()) cr_skip_test("membarrier is not allowed");
  each_is_taken_once(filch_heavy_fence);
}
