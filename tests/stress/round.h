#ifndef FILCH_TESTS_STRESS_ROUND_H
#define FILCH_TESTS_STRESS_ROUND_H

#include <stdint.h>

/* Makes runtimes and pools, has some threads run graphs in them, and destroys them. The seed decides everything but
 * the timing. Returns how many steals there were. */
uint64_t run_round(uint64_t seed, uint32_t most_workers);

#endif
