/* Groups, with a long chain of tasks and with a second thread. */
#include <fenv.h>
#include <pthread.h>

#include "tests/races/clean/parts.h"

static filch_group chain;
static volatile long chain_length;

static int extend_chain(void *length) {
  chain_length++;
  CHECK(fegetround() == FE_TONEAREST && filch_context_get() == &chain);
  if (--*(long *)length > 0) filch_group_spawn(&chain, extend_chain, length, sizeof(long));
  return *(long *)length == 0 ? 5 : 0;
}

static void run_chain(void *unused) {
  (void)unused;
  filch_group_init(&chain);
  fesetround(FE_UPWARD);
  filch_group_spawn(&chain, extend_chain, &(long){100000}, sizeof(long));
  int error = 0;
  CHECK(filch_group_wait(&chain, &error) == FILCH_FAILED && error == 5 && chain_length == 100000);
  fesetround(FE_TONEAREST);
}

void use_chain(void) { filch_context_run(&chain, run_chain, NULL); }

static int count_once(void *place) {
  ++**(long **)place;
  return 0;
}

static void *add_and_wait(void *group) {
  for_each(COUNT, reuse_memory);
  for_each(COUNT, use_locks);
  filch_group_spawn(group, count_locked, NULL, 0);
  CHECK(filch_group_wait(group, NULL) == FILCH_OK);
  return NULL;
}

void share_group_with_thread(void) {
  static long count;
  filch_group group;
  filch_group_init(&group);
  filch_group_spawn(&group, count_once, &(long *){&count}, sizeof(long *));
  pthread_t other;
  CHECK(pthread_create(&other, NULL, add_and_wait, &group) == 0);
  for_each(COUNT, use_locks);
  CHECK(pthread_join(other, NULL) == 0 && ++count == 2);
}
