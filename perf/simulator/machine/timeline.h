/* The order of events: the thread whose clock is furthest behind runs next. */
#ifndef FILCH_SIMULATOR_TIMELINE_H
#define FILCH_SIMULATOR_TIMELINE_H

#include "perf/simulator/machine/thread.h"

/* The earliest time at which any other thread is due. */
extern sim_time sim_horizon;

void sim_timeline_make_room(uint32_t thread_count);

/* Sets when another thread goes on, in place of any earlier setting. */
void sim_timeline_schedule(const sim_thread *thread, sim_time time);
sim_time sim_timeline_due(const sim_thread *thread);

/* Runs the others until this time, or the time that one of them sets instead. The caller's clock then shows it. */
void sim_timeline_wait_until(sim_time time);

/* For a run that has failed: calls the function on the stack of another thread, as if from where that thread waits. */
void sim_timeline_visit(sim_thread *thread, void (*function)(void));

#endif
