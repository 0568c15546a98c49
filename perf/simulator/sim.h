/* For programs that perf/simulate runs. Times are virtual nanoseconds. */
#ifndef FILCH_SIM_H
#define FILCH_SIM_H

#include <stddef.h>
#include <stdint.h>

/* Stands for this much computation. Only memory accesses and system calls take time by themselves. */
void sim_work(int64_t ns);

/* Gives up the core for exactly this long. */
void sim_sleep(int64_t ns);

/* The time since the program started. Unlike the system's clock, it costs nothing to read. */
int64_t sim_now(void);

uint64_t sim_seed(void);
int sim_cores(void);
int sim_current_core(void);

/* How long all threads together have held a core, and how much of that was sim_work(). */
int64_t sim_cpu_time(void);
int64_t sim_work_time(void);

/* Leaves all that came before out of --report. */
void sim_restart_report(void);

/* Moves this thread to an extra core, which sim_cores() does not count and the threads that exist cannot use. */
void sim_move_to_spare_core(void);

#endif
