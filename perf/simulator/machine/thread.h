/* A simulated thread: a coroutine with a clock of its own. */
#ifndef FILCH_SIMULATOR_THREAD_H
#define FILCH_SIMULATOR_THREAD_H

#include <stddef.h>

#include "perf/simulator/machine/core_set.h"
#include "perf/simulator/machine/costs.h"

enum { SIM_THREAD_ID_BITS = 13, SIM_MAX_THREADS = 1 << SIM_THREAD_ID_BITS };

typedef enum sim_thread_state {
  SIM_THREAD_UNUSED,
  SIM_THREAD_LIVE,
  SIM_THREAD_ENDED, /* And not yet joined. */
  SIM_THREAD_DAEMON /* Part of the simulator. It needs no core. */
} sim_thread_state;

/* The first cache line has all that a memory access or a switch needs. */
typedef struct sim_thread {
  _Alignas(64) sim_time now;
  sim_time owed;            /* Time that it must still spend on a core before it goes on. */
  sim_time stores_done;     /* When its store buffer will be empty. */
  sim_time prefetches_done; /* When its last prefetched line arrives. */
  void *stack_pointer;
  uintptr_t thread_pointer;
  uint32_t mxcsr;
  uint16_t x87_control;
  uint16_t id;
  uint32_t core; /* Where it runs, or last ran. */
  bool has_core;

  sim_thread_state state;
  bool is_detached;
  void *(*main)(void *argument);
  void *argument, *result;
  char *stack, *own_stack; /* Their lowest addresses. The second stays with the id, for threads that bring none. */
  size_t stack_size, own_stack_size;

  /* Belong to cores.c. */
  sim_core_set allowed;
  sim_time cpu_time;
  struct sim_core *awaited_core;
  struct sim_thread *next_for_core;

  /* Belong to sleep.c. */
  const volatile void *awaited_key;
  struct sim_thread *next_sleeper;
  sim_time asleep_since;
  int64_t sleeps;
} sim_thread;

extern sim_thread sim_threads[SIM_MAX_THREADS];
extern uint32_t sim_thread_id_limit; /* Above every id used so far. */
extern sim_thread *sim_self;

/* Makes the real thread into simulated thread 0, which is still on the real stack. */
void sim_thread_adopt_first(void);

/* Null if there are too many. With a null stack it gets one of that size. It inherits the caller's allowed cores and
 * floating-point mode. */
sim_thread *sim_thread_start(void *(*main)(void *argument), void *argument, void *stack, size_t stack_size);
void sim_thread_start_daemon(void *(*main)(void *argument));

/* Gives the calling thread a new stack, and calls the function there. */
__attribute__((noreturn)) void sim_thread_change_stack(size_t size, void (*function)(void));

__attribute__((noreturn)) void sim_thread_end(void *result);

/* The thread with this pthread_t. */
sim_thread *sim_thread_find(uintptr_t thread_pointer);

#endif
