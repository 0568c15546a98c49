/* Beside an owner whose tasks are too small to steal, the workers do not keep waking each other. */
#include <filch/filch.h>
#include <unistd.h>

#include "perf/simulator/sim.h"
#include "tests/support/check.h"

enum { SPAWNS = 20000, TRIALS = 4, REST_US = 20000 };

static void work(void *ns) { sim_work(*(const int64_t *)ns); }

static void join_twins(int64_t ns) { filch_join(work, &ns, work, &ns); }

int main(void) {
  for (int trial = 0; trial < TRIALS; trial++) {
    join_twins(20000);
    usleep(REST_US);
    const filch_counters before = filch_counters_read(NULL);
    for (int i = 0; i < 2 * trial; i++) join_twins(8000); /* Enough of these last until a thief has woken. */
    CHECK(trial < TRIALS - 1 || filch_counters_read(NULL).steals > before.steals);
    for (int i = 0; i < SPAWNS; i++) join_twins(50);
    CHECK(filch_counters_read(NULL).wakeups - before.wakeups < filch_worker_count());
  }
  return 0;
}
