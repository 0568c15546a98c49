/* Ends a run that has deadlocked, or has passed its limit. */
#ifndef FILCH_SIMULATOR_WATCHDOG_H
#define FILCH_SIMULATOR_WATCHDOG_H

void sim_watchdog_start(void);

#endif
