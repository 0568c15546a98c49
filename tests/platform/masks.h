/* Helpers for tests on the real machine. Those that assert are for the test's own thread. */
#ifndef FILCH_TESTS_PLATFORM_MASKS_H
#define FILCH_TESTS_PLATFORM_MASKS_H

#include <signal.h>

#include "runtime/platform/affinity.h"
#include "runtime/platform/thread.h"

/* What a thread runs under. */
typedef struct masks {
  filch_affinity cpus;
  sigset_t blocked;
} masks;

/* Takes a `masks *`, so that it can be a thread's main function. */
void read_masks(void *seen);

bool same_cpus(const filch_affinity *a, const filch_affinity *b);
bool same_masks(const masks *a, const masks *b);
filch_affinity only_cpu(int cpu);
int count_cpus(const filch_affinity *cpus);

/* Gives the lowest CPUs of the calling thread, at most `most`. Returns how many. */
uint32_t list_own_cpus(int *cpus, uint32_t most);

/* Gives two CPUs of the calling thread, or skips the test. */
void require_two_cpus(int cpus[2]);

void narrow_to_cpu(int cpu);
void block_signal(int signal_number);

filch_placement place(filch_placement_request request);
filch_thread *start_on_seat(const filch_placement *placement, uint32_t seat, void (*function)(void *), void *argument);
void run_on_seat(const filch_placement *placement, uint32_t seat, void (*function)(void *), void *argument);
void run_on_outside_thread(void *(*function)(void *), void *argument);

/* Whether the check returns true in a forked child. */
bool holds_in_child(bool (*check)(void *), void *argument);

#endif
