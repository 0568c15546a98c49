/* A thread that sleeps until a timer is due or a descriptor is ready, and wakes the fiber. It runs no user code. */
#ifndef FILCH_FIBER_REACTOR_H
#define FILCH_FIBER_REACTOR_H

#include "runtime/fiber/descriptors.h"
#include "runtime/platform/thread.h"

typedef struct filch_timer {
  void (*callback)(void *argument);
  void *argument;
  int64_t due_ns;    /* Under the reactor's lock, like the next. */
  size_t heap_index; /* 0 unless the timer is set. */
} filch_timer;

typedef struct filch_reactor {
  filch_poller poller;
  filch_thread *thread;

  filch_lock lock;    /* Guards the rest. */
  filch_timer **heap; /* Earliest first, from index 1. */
  size_t count, capacity;
  int64_t alarm_ns; /* Never after the earliest timer. */
  bool is_stopping;

  filch_descriptors descriptors;
} filch_reactor;

/* The reactor starts zeroed. */
filch_status filch_reactor_start(filch_reactor *reactor, const filch_placement *placement);

/* Timers may still be set between these two, to no effect. The second is harmless after a failed start. */
void filch_reactor_stop(filch_reactor *reactor);
void filch_reactor_destroy(filch_reactor *reactor);

/* Makes room for so many timers, so that setting one cannot fail. False if there is no memory. */
bool filch_reactor_reserve(filch_reactor *reactor, size_t timers);

/* The timer must not be set already. Clearing one that has gone off does nothing, and its callback may still come. */
void filch_reactor_set(filch_reactor *reactor, filch_timer *timer, int64_t due_ns);
void filch_reactor_clear(filch_reactor *reactor, filch_timer *timer);

#endif
