/* The host is the application that uses the library. The library's threads run with narrower CPU masks and with signals
 * blocked, so they remember the host's masks, to restore in a forked child or for code that asks for them. */
#ifndef FILCH_PLATFORM_HOST_H
#define FILCH_PLATFORM_HOST_H

#include <signal.h>

#include "runtime/platform/process_mask.h"
#include "runtime/platform/thread_local.h"

typedef struct filch_host {
  filch_process_mask *process_mask;
  sigset_t blocked_signals;
} filch_host;

/* The host's masks, on a thread that the library started. Null on any other. It can be read in the child of a fork. */
extern FILCH_THREAD_LOCAL filch_host *filch_host_of_thread;

/* The union of the main thread's CPUs and the calling thread's. On a thread that the library started, the host's CPUs
 * replace the thread's own. If OpenMP has bound the main thread, it is what the process had before. Empty if the kernel
 * refuses to report them. */
void filch_host_read_cpus(filch_affinity *cpus);

#endif
