/* The runtime's own threads. */
#ifndef FILCH_PLATFORM_THREAD_H
#define FILCH_PLATFORM_THREAD_H

#include <filch/status.h>

#include "runtime/platform/placement.h"

typedef struct filch_thread filch_thread;

typedef struct filch_thread_request {
  const filch_placement *placement; /* Outlives the thread. */
  uint32_t seat;                    /* Where it is pinned, if the placement pins. With FILCH_NO_SEAT it floats. */
  uint32_t number;                  /* It is named filch-NUMBER. */
  size_t stack_size;                /* Usable bytes; thread-local storage comes on top. */
  void (*main)(void *argument);
  void *argument;
} filch_thread_request;

/* 64 MiB, or the stack limit of the process if that is larger, up to 1 GiB. */
size_t filch_thread_default_stack_size(void);

/* The thread blocks asynchronous signals from birth, except SIGPROF. Before this returns it is bound to its seat, or
 * else to the placement's CPUs, whatever the mask of the calling thread. A failed bind is no error. */
filch_status filch_thread_start(const filch_thread_request *request, filch_thread **thread);

/* Pins a live thread to another seat. */
void filch_thread_move(filch_thread *thread, uint32_t seat);

/* Waits for its end, and frees it. */
void filch_thread_join(filch_thread *thread);

/* For the child of a fork. If the calling thread is one of ours, gives it the CPU mask of the process and the signal
 * mask of the outside thread that started it, and stops counting it as ours. Async-signal-safe. */
void filch_thread_disown_after_fork(void);

/* Calls the function with those masks, so that processes and threads which it starts inherit them. */
void filch_thread_call_with_host_masks(void (*function)(void *context), void *context);

/* For code that is suspended inside such a call. The first gives the thread its own masks again, and returns false if
 * it had them already. The second undoes that. */
bool filch_thread_drop_host_masks(void);
void filch_thread_take_host_masks(void);

#endif
