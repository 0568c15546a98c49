/* One random program for each schedule: perf/simulate --seeds 300 --cores 2,4,8 tests/fiber/explore.c */
#include "perf/simulator/sim.h"
#include "tests/fiber/random_program.h"

int main(void) { run_random_program(sim_seed()); }
