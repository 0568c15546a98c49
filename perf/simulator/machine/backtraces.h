#ifndef FILCH_SIMULATOR_BACKTRACES_H
#define FILCH_SIMULATOR_BACKTRACES_H

/* Prints where each live thread is, with threads in the same place together. The run cannot go on afterwards. */
void sim_print_backtraces(void);

/* Runs on the stack of each of those threads in turn, as a place for a debugger to stop. */
void sim_stuck_thread(void);

#endif
