/* Linux keeps a CPU mask for each thread, and none for a process. `taskset -a -p` gives every thread the new mask,
 * while a program that pins its main thread changes only that one. So a few of a placement's threads serve as
 * witnesses: the process has a new mask if theirs has changed too, behind the library's back. */
#ifndef FILCH_PLATFORM_PROCESS_MASK_H
#define FILCH_PLATFORM_PROCESS_MASK_H

#include "runtime/platform/affinity.h"
#include "runtime/platform/lock.h"

/* One witness misses a change to the very CPUs that it is pinned on. */
enum { FILCH_WITNESSES = 2 };

typedef struct filch_witness {
  pthread_t thread;
  filch_affinity_digest cpus; /* As the library last set or accepted them. Under the mask's lock while it is offered. */
  bool runs_no_user_code;     /* So nothing else pins it, and it displaces another witness. */
  _Atomic bool is_pulled_over; /* The library has moved it without withdrawing it. */
} filch_witness;

typedef struct filch_process_mask {
  filch_affinity first_main_cpus; /* Constant. */
  filch_lock lock;                /* Guards the rest. */
  filch_affinity cpus;            /* Empty if the kernel refuses to report masks. */
  filch_witness *witnesses[FILCH_WITNESSES];
} filch_process_mask;

/* The mask starts zeroed. */
void filch_process_mask_init(filch_process_mask *mask, const filch_affinity *cpus);

/* A witness is withdrawn before the library changes its CPUs, and before its thread ends. */
void filch_process_mask_offer_witness(filch_process_mask *mask, filch_witness *witness);
void filch_process_mask_withdraw_witness(filch_process_mask *mask, const filch_witness *witness);

/* If the main thread has moved to the CPUs of a lone witness, either of the two may have happened. */
typedef enum filch_doubt { FILCH_ASSUME_PROCESS_MOVED, FILCH_ASSUME_MAIN_THREAD_MOVED } filch_doubt;

/* Gives the CPUs that the process has now. */
void filch_process_mask_read(filch_process_mask *mask, filch_doubt doubt, filch_affinity *cpus);

/* The same for the parent of a forked child, whose only thread is `self`. Async-signal-safe. */
void filch_process_mask_read_in_child(filch_process_mask *mask, filch_witness *self, filch_affinity *cpus);

#endif
