/* While one thread repeats a loop that has fewer shares than there are workers, the spare workers take other work. */
#include <filch/filch.h>
#include <pthread.h>
#include <stdatomic.h>

#include "perf/simulator/sim.h"
#include "tests/support/check.h"

enum { WARM_UP_LOOPS = 500, MOST_LOOPS_BEFORE_A_STEAL = 100, TRIALS = 20 };

static _Alignas(128) atomic_bool has_run;
static _Alignas(128) atomic_bool is_over;

static void work(size_t begin, size_t end, void *unused) {
  (void)unused;
  sim_work((int64_t)(end - begin) * 80);
}

static void run_small_loop(void) { filch_parallel_for(0, 100, FILCH_AUTO_GRAIN, work, NULL); }

static void note_run(void *unused) {
  (void)unused;
  has_run = true;
}

static int note_run_in_group(void *unused) {
  note_run(unused);
  return 0;
}

static void loop_beside_own_group(void) {
  filch_group group;
  filch_group_init(&group);
  has_run = false;
  filch_group_spawn(&group, note_run_in_group, NULL, 0);
  for (int loops = 0; loops < MOST_LOOPS_BEFORE_A_STEAL; loops++) run_small_loop();
  CHECK(has_run);
  CHECK(filch_group_wait(&group, NULL) == FILCH_OK);
}

static void *loop_until_over(void *unused) {
  while (!is_over) run_small_loop();
  return unused;
}

static void compute_until_stolen_from(void *unused) {
  (void)unused;
  sim_work(2000000);
  CHECK(has_run);
}

int main(void) {
  for (int loops = 0; loops < WARM_UP_LOOPS; loops++) run_small_loop();
  for (int trial = 0; trial < TRIALS; trial++) loop_beside_own_group();
  pthread_t looper;
  CHECK(pthread_create(&looper, NULL, loop_until_over, NULL) == 0);
  sim_work(1000000);
  for (int trial = 0; trial < TRIALS; trial++) {
    has_run = false;
    filch_join(compute_until_stolen_from, NULL, note_run, NULL);
  }
  is_over = true;
  return pthread_join(looper, NULL);
}
