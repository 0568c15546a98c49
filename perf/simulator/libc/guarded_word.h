/* What the simulated locks, barriers and semaphores share. Each keeps its state in the program's own object.
 *
 * Threads switch only inside the simulator's calls. So after sim_word_update() a thread may test and change the object
 * with plain code, and go on to sim_word_wait() without missing a wake-up. */
#ifndef FILCH_SIMULATOR_GUARDED_WORD_H
#define FILCH_SIMULATOR_GUARDED_WORD_H

#include "perf/simulator/machine/clocks.h"
#include "perf/simulator/machine/sleep.h"

/* Zero is a valid start. */
typedef struct sim_word {
  uint32_t value;
  uint32_t waiters;
} sim_word;

static inline void sim_word_update(const sim_word *word, sim_site site) {
  sim_cache_atomic_access(word, SIM_LOCKED, site);
}

/* Sleeps unless the value changes first. False once the deadline has passed. */
static inline bool sim_word_wait(sim_word *word, sim_time deadline, sim_site site) {
  const uint32_t seen = word->value;
  word->waiters++;
  sim_enter_kernel(COST_SYSTEM_CALL, site);
  const bool is_in_time = word->value != seen || sim_sleep_with_deadline(word, deadline, site);
  sim_word_update(word, site);
  word->waiters--;
  return is_in_time;
}

/* Follows a change of the value. It touches the object only before any other thread runs, since one may free it. */
static inline void sim_word_wake(const sim_word *word, int32_t most, sim_site site) {
  if (word->waiters > 0) sim_wake(word, most, site);
}

/* An object may be destroyed while threads that were woken have yet to leave it. Returns 0. */
static inline int sim_word_await_leavers(const sim_word *word, sim_site site) {
  while (word->waiters > 0) {
    sim_catch_up();
    sim_sleep_until(&sim_self->now, sim_self->now + DELAY_LIGHT_WAKE, site);
  }
  return 0;
}

#endif
