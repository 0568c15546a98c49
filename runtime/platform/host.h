/* The masks that the application chose, as opposed to those that the runtime gave its own threads. */
#ifndef FILCH_PLATFORM_HOST_H
#define FILCH_PLATFORM_HOST_H

#include <signal.h>

#include "runtime/platform/affinity.h"

typedef struct filch_host {
  const filch_affinity *cpus;
  sigset_t blocked_signals;
} filch_host;

/* On a thread of ours, its host. Null on any other. The initial-exec model never allocates, so this can be read in
 * the child of a fork. */
extern _Thread_local filch_host *filch_host_of_thread __attribute__((tls_model("initial-exec")));

/* The CPUs of the main thread and the calling one, where a thread of ours counts with its host's. Empty if the kernel
 * will not tell. */
void filch_host_read_cpus(filch_affinity *cpus);

/* Gives the calling thread these masks. Async-signal-safe. */
void filch_host_apply(const filch_host *host);

#endif
