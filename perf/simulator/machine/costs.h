/* Virtual time, and what each event costs. docs/simulator.md compares the costs with measurements. */
#ifndef FILCH_SIMULATOR_COSTS_H
#define FILCH_SIMULATOR_COSTS_H

#include <stdint.h>

/* In sixteenths of a nanosecond, since the program started. */
typedef int64_t sim_time;

#define SIM_NS INT64_C(16)
#define SIM_US (1000 * SIM_NS)
#define SIM_MS (1000 * SIM_US)
#define SIM_SECOND (1000 * SIM_MS)
#define SIM_NEVER ((INT64_C(1) << 50) - 1) /* Over 19 hours. */

/* The processor. The time to move a cache line depends on the machine: see settings.c. */
#define COST_HIT (SIM_NS / 2)
#define COST_LOCKED (5 * SIM_NS)     /* On top of the hit. */
#define COST_CLEAN_READ (4 * SIM_NS) /* How long a read of an unmodified line keeps the next reader waiting. */
#define COST_PAUSE (25 * SIM_NS)
#define COST_CLOCK (25 * SIM_NS)
#define COST_TICKS (10 * SIM_NS)
#define COST_FLOAT_MODE (5 * SIM_NS)

/* The kernel. Delays vary by a quarter either way. */
#define COST_SYSTEM_CALL (300 * SIM_NS)
#define COST_YIELD (400 * SIM_NS)
#define COST_WAKE (3 * SIM_US) /* For the waker, for each thread woken. */
#define DELAY_DEEP_WAKE (35 * SIM_US)
#define DELAY_LIGHT_WAKE (8 * SIM_US)
#define LIGHT_SLEEP (200 * SIM_US) /* A longer sleep is deep. */
#define DELAY_TIMER (55 * SIM_US)
#define COST_HEAVY_FENCE (5 * SIM_US)
#define COST_INTERRUPT_SENT (100 * SIM_NS)
#define COST_INTERRUPT_TAKEN (4 * SIM_US)
#define COST_THREAD_START (30 * SIM_US)
#define COST_THREAD_SWITCH (2 * SIM_US) /* When a core passes straight from one thread to another. */
#define TIME_SLICE SIM_MS

static inline sim_time sim_later(sim_time a, sim_time b) { return a > b ? a : b; }
static inline sim_time sim_earlier(sim_time a, sim_time b) { return a < b ? a : b; }

/* Clamps to the range from 0 to SIM_NEVER. */
static inline sim_time sim_time_of_ns(int64_t ns) {
  return ns < SIM_NEVER / SIM_NS ? sim_later(ns, 0) * SIM_NS : SIM_NEVER;
}

#endif
