/* Sleeping and waking, as with a futex. Every simulated wait is built on these. */
#ifndef FILCH_SIMULATOR_SLEEP_H
#define FILCH_SIMULATOR_SLEEP_H

#include "perf/simulator/machine/thread.h"
#include "perf/simulator/machine/wrap.h"

/* Charges for a system call, and catches up. No other thread runs between this and a sleep that follows it. */
void sim_enter_kernel(sim_time cost, sim_site site);

/* Gives up the core until the key, which is any address, is woken. False if the time came first. */
bool sim_sleep_until(const volatile void *key, sim_time time, sim_site site);

/* The same with one of the kernel's timers, which ring late. A deadline that has passed returns at once. */
bool sim_sleep_with_deadline(const volatile void *key, sim_time deadline, sim_site site);

/* Wakes the longest sleepers on the key, up to `most`, and charges the caller for each. */
void sim_wake_sleepers(const volatile void *key, int32_t most);

/* The whole system call. */
void sim_wake(const volatile void *key, int32_t most, sim_site site);

#endif
