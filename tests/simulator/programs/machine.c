/* machine CASE checks one of the machine's costs or rules, in virtual time. */
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>

#include "perf/simulator/sim.h"
#include "tests/support/check.h"

static struct { _Alignas(128) _Atomic int value; } lines[4];

static void pin(int core) {
  cpu_set_t cpus;
  CPU_ZERO(&cpus);
  CPU_SET((size_t)core, &cpus);
  CHECK(sched_setaffinity(0, sizeof cpus, &cpus) == 0 && sched_getcpu() == core);
}

static void write_lines_on(int core) {
  pin(core);
  for (size_t i = 0; i < 4; i++) atomic_store_explicit(&lines[i].value, 1, memory_order_seq_cst);
  pin(0);
}

static int64_t time_load(size_t line) {
  const int64_t start = sim_now();
  CHECK(atomic_load_explicit(&lines[line].value, memory_order_relaxed) == 1);
  return sim_now() - start;
}

static void expect_transfer(int core, int64_t ns) {
  write_lines_on(core);
  const int64_t miss = time_load(0);
  CHECK(miss == ns || miss == ns + 1);
  CHECK(time_load(0) <= 1);
}

static void prefetches(void) {
  write_lines_on(1);
  __builtin_prefetch(&lines[0]);
  CHECK(time_load(0) >= 59);
  __builtin_prefetch(&lines[1]);
  sim_work(40);
  const int64_t rest = time_load(1);
  CHECK(rest >= 19 && rest <= 21);
  __builtin_prefetch(&lines[2]);
  sim_work(60);
  CHECK(time_load(2) <= 1);
}

static void *work_20_ms(void *end) {
  sim_work(20000000);
  *(int64_t *)end = sim_now();
  return NULL;
}

/* Six threads on two cores take three times as long as one, and all end at about the same time. */
static void sharing(void) {
  pthread_t threads[6];
  int64_t ends[6];
  for (size_t i = 0; i < 6; i++) CHECK(pthread_create(&threads[i], NULL, work_20_ms, &ends[i]) == 0);
  for (size_t i = 0; i < 6; i++) CHECK(pthread_join(threads[i], NULL) == 0 && ends[i] > 45000000);
  CHECK(sim_now() > 60000000 && sim_now() < 62000000);
  CHECK(sim_cpu_time() > 120000000 && sim_cpu_time() < 121000000);
}

static void losses(void) {
  pin(0);
  sim_work(2000000000);
  CHECK(sim_now() > 2020000000 && sim_now() < 2150000000);
}

int main(int count, char **arguments) {
  CHECK(count == 2);
  const char *const name = arguments[1];
  if (strcmp(name, "flat") == 0) {
    expect_transfer(1, 60);
    prefetches();
  } else if (strcmp(name, "chiplets") == 0) {
    expect_transfer(7, 25);
    expect_transfer(8, 110);
  } else if (strcmp(name, "sockets") == 0) {
    expect_transfer(sim_cores() / 2 - 1, 60);
    expect_transfer(sim_cores() / 2, 140);
  } else {
    (strcmp(name, "sharing") == 0 ? sharing : losses)();
  }
  return 0;
}
