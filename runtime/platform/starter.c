#include "runtime/platform/starter.h"

#include <stdlib.h>

#include "runtime/platform/handshake.h"
#include "runtime/platform/lock.h"
#include "runtime/platform/thread.h"

enum { IDLE, CALLED, STOPPED };

struct filch_starter {
  filch_thread *thread;
  filch_lock lock;        /* Held by a caller for the length of its call. */
  _Atomic uint32_t state; /* Each store hands the fields below to the other side. */
  void (*function)(void *argument);
  void *argument;
};

static void serve(void *starter) {
  filch_starter *const self = starter;
  while (filch_handshake_await_change(&self->state, IDLE) == CALLED) {
    FILCH_TSAN_HIDE(); /* It acts inside the caller's critical section. */
    self->function(self->argument);
    FILCH_TSAN_SHOW();
    filch_handshake_set(&self->state, IDLE);
  }
}

filch_starter *filch_starter_create(const filch_placement *placement) {
  filch_starter *const starter = calloc(1, sizeof *starter);
  if (starter == NULL) return NULL;
  const filch_thread_request request = {.placement = placement,
                                        .seat = FILCH_NO_SEAT,
                                        .name = "filch+starter",
                                        .stack_size = FILCH_MIN_STACK_SIZE,
                                        .main = serve,
                                        .argument = starter,
                                        .runs_no_user_code = true};
  if (filch_thread_start(&request, &starter->thread) == FILCH_OK) return starter;
  free(starter);
  return NULL;
}

void filch_starter_call(filch_starter *starter, void (*function)(void *argument), void *argument) {
  filch_lock_acquire(&starter->lock);
  starter->function = function;
  starter->argument = argument;
  filch_handshake_set(&starter->state, CALLED);
  (void)filch_handshake_await_change(&starter->state, CALLED);
  filch_lock_release(&starter->lock);
}

void filch_starter_destroy(filch_starter *starter) {
  if (starter == NULL) return;
  filch_handshake_set(&starter->state, STOPPED);
  filch_thread_join(starter->thread);
  free(starter);
}
