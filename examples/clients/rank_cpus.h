/* Shows where the threads of each MPI rank may run. */
#ifndef FILCH_EXAMPLES_CLIENTS_RANK_CPUS_H
#define FILCH_EXAMPLES_CLIENTS_RANK_CPUS_H

#include <sched.h>

/* Thread 0 is the caller. */
cpu_set_t cpus_of_thread(pid_t thread);

/* Every rank calls it, with the CPUs that it was launched on, and rank 0 prints a line for each. It fails if a thread
 * may run elsewhere. */
void report_rank_cpus(const cpu_set_t *given);

#endif
