/* One round of the stress program. This file replaces its main.c and jitter.c, since the simulator is the watchdog and
 * stalls the threads. */
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>

#include "perf/simulator/sim.h"
#include "tests/stress/jitter.h"
#include "tests/stress/node.h"
#include "tests/stress/round.h"

void jitter_reseed(uint64_t seed) { (void)seed; }

/* Delays reach past an idle worker's spin, so that work arrives at every stage of falling asleep. */
void dawdle(dice *luck) {
  const uint32_t manner = roll_below(luck, 16);
  if (manner == 0) {
    sched_yield();
  } else if (manner < 3) {
    sim_sleep(roll_below(luck, 250000));
  } else {
    sim_work(roll_below(luck, 8U << manner));
  }
}

/* Runtimes may have twice as many workers as there are cores. */
int main(void) {
  static _Atomic uint64_t nodes;
  node_counter = &nodes;
  prepare_default_runtime();
  const uint32_t most_workers = 2 * (uint32_t)sim_cores();
  const uint64_t steals = run_round(sim_seed(), most_workers < MOST_WORKERS ? most_workers : MOST_WORKERS);
  printf("%" PRIu64 " nodes and %" PRIu64 " steals in %" PRId64 " ns\n",
         atomic_load_explicit(&nodes, memory_order_relaxed), steals, sim_now());
  return 0;
}
