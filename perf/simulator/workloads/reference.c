/* What the machine allows without filch: equal shares, on threads that never sleep. One flag starts a round, and the
 * threads report its end up a tree. */
#include <pthread.h>

#include "perf/simulator/workloads/workload.h"
#include "runtime/platform/cpu.h"

enum { MOST_THREADS = 256, FAN_IN = 4 };

typedef struct round_flag {
  _Alignas(128) _Atomic uint64_t round;
} round_flag;

static round_flag started, finished[MOST_THREADS];

/* Acquire pairs with announce(). */
static void await(const round_flag *flag, uint64_t round) {
  while (atomic_load_explicit(&flag->round, memory_order_acquire) != round) filch_cpu_relax();
}

static void announce(round_flag *flag, uint64_t round) {
  atomic_store_explicit(&flag->round, round, memory_order_release);
}

static void do_share(size_t index, uint64_t round) {
  sim_work(given.ns);
  for (size_t child = FAN_IN * index + 1; child <= FAN_IN * (index + 1) && child < (size_t)sim_cores(); child++) {
    await(&finished[child], round);
  }
  announce(&finished[index], round);
}

static void *follow(void *index) {
  for (uint64_t round = 1;; round++) {
    await(&started, round);
    do_share((size_t)index, round);
  }
  return NULL;
}

static void start_team(void) {
  for (size_t index = 1; index < (size_t)sim_cores(); index++) {
    pthread_t thread;
    require(pthread_create(&thread, NULL, follow, (void *)index) == 0, "a thread");
  }
}

static double barrier(void) {
  static _Alignas(128) uint64_t round;
  announce(&started, ++round);
  do_share(0, round);
  return (double)given.ns;
}

const workload reference_workloads[] = {{"barrier", ON_ITS_OWN, barrier, start_team}, {0}};
