/* The operating system's scheduler: which thread has which core.
 *
 * A thread takes its last core if that is idle, or else any idle core that it is allowed. Otherwise it queues for the
 * least busy one, and preempts the thread there once that has had a time slice; or at once, if it has just
 * woken and nobody else queues. */
#ifndef FILCH_SIMULATOR_CORES_H
#define FILCH_SIMULATOR_CORES_H

#include "perf/simulator/machine/timeline.h"

/* Lets the others run up to the caller's time. If they preempt it meanwhile, it waits for a core. */
void sim_let_others_run(void);

/* Returns once the caller is at most this far ahead of every other thread. */
static inline void sim_catch_up_to_within(sim_time lead) {
  while (sim_self->now > sim_horizon + lead) sim_let_others_run();
}

/* Comes before anything that other threads can notice, and before each function below. */
static inline void sim_catch_up(void) { sim_catch_up_to_within(0); }

void sim_core_acquire(void);
void sim_core_acquire_after_sleep(void);
void sim_core_release(void);

/* Goes to the back of the core's queue, if there is one. */
void sim_core_yield(void);

/* Moves the thread if it is on a core outside the set, which is not empty. */
void sim_cores_allow(sim_thread *thread, const sim_core_set *allowed);

/* Preempts the core's thread, and lets none run there for this long. */
void sim_core_take_away(uint32_t number, sim_time duration);

/* Charges every other running thread this much. Returns how many there are. */
uint32_t sim_cores_interrupt(sim_time cost);

/* How long all threads together have held a core, and how long one has. */
sim_time sim_cores_busy_time(void);
sim_time sim_core_time_of(const sim_thread *thread);

#endif
