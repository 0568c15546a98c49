/* Delays at the library's race points. */
#ifndef FILCH_TESTS_STRESS_JITTER_H
#define FILCH_TESTS_STRESS_JITTER_H

#include "tests/stress/dice.h"

/* Chooses which points are slow from now on. Delaying a few at a time opens windows that even delays would not. */
void jitter_reseed(uint64_t seed);

/* A spin, a yield or a nap, of up to 300 µs. */
void dawdle(dice *luck);

#endif
