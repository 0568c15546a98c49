/* Holds the first thread that comes to a race point. */
#ifndef FILCH_TESTS_FIBER_TRAP_H
#define FILCH_TESTS_FIBER_TRAP_H

#include "tests/support/latch.h"

extern _Atomic(const char *) trap; /* The race point's name. It is null again once a thread has come. */
extern latch is_trapped, is_released;

/* Unless it is null, it is called at every race point. */
extern void (*_Atomic on_race_point)(const char *name);

/* Each case begins with this. */
void reset_trap(void);

#endif
