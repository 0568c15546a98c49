/* The runtime's own threads. */
#ifndef FILCH_PLATFORM_THREAD_H
#define FILCH_PLATFORM_THREAD_H

#include <filch/status.h>

#include "runtime/platform/placement.h"
#include "runtime/platform/scheduling.h"

typedef struct filch_thread filch_thread;

typedef struct filch_thread_request {
  const filch_placement *placement; /* Outlives the thread. */
  uint32_t seat;                    /* Where it is pinned, if the placement pins. With FILCH_NO_SEAT it floats. */
  uint32_t number;                  /* It is named filch-NUMBER. */
  const char *name;                 /* Or this, unless it is null. */
  size_t stack_size;                /* Usable bytes; thread-local storage comes on top. */
  size_t least_stack_size;          /* Unless it is 0, the size to take if that one cannot be had. */
  void (*main)(void *argument);
  void *argument;

  /* Unless it is null, the thread gets this scheduling, as far as the kernel permits. What it got is written back. */
  filch_scheduling *scheduling;
  filch_thread *predecessor; /* If the thread starts, it must call filch_thread_join_predecessor(). */
  bool may_stand_by;         /* See filch_thread_activate(). */
  bool runs_no_user_code;    /* See filch_witness. */
} filch_thread_request;

/* 64 MiB, or the stack limit of the process if that is larger, up to 1 GiB. */
size_t filch_thread_default_stack_size(void);

/* 8 MiB, or the stack limit of the process if that is smaller. */
size_t filch_thread_ordinary_stack_size(void);

/* The thread blocks asynchronous signals from birth, except SIGPROF. Before this returns it is bound to its seat, or
 * else to the placement's CPUs, whatever the mask of the calling thread, but within the mask that the process has by
 * then. A failed bind is no error. */
filch_status filch_thread_start(const filch_thread_request *request, filch_thread **thread);

/* A thread that may stand by does so if it would inherit another scheduling than that of the placement's maker: it does
 * not call `main` yet. This replaces such a thread by one that the calling thread starts, or else lets it go on.
 * It leaves any other thread alone, and null too. */
void filch_thread_activate(filch_thread **thread);

void filch_thread_join_predecessor(void);

/* For a thread that is not getting to run. Moves it to the CPU of the calling thread, unless it may use that already.
 * It takes no lock. */
void filch_thread_pull_over(filch_thread *thread);

/* Pins a live thread to another seat. */
void filch_thread_move(filch_thread *thread, uint32_t seat);

/* For a live thread. Its CPU time so far, and whether it has a CPU or waits for one. */
int64_t filch_thread_cpu_ns(const filch_thread *thread);
bool filch_thread_is_runnable(const filch_thread *thread);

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
