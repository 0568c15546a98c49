/* What belongs to the running code, but is kept in its thread. It waits on that code's stack while fibers run. */
#ifndef FILCH_FIBER_THREAD_STATE_H
#define FILCH_FIBER_THREAD_STATE_H

#include <errno.h>

#include "runtime/platform/context_switch.h"
#include "runtime/platform/thread.h"
#include "runtime/scheduler/self.h"

typedef struct filch_thread_state {
  filch_locals locals;
  filch_exception_state exceptions;
  int error_number;
  /* Inside filch_call_with_host_masks(), the thread has the application's CPU and signal masks. Other fibers must not
   * run with those. */
  bool has_host_masks;
} filch_thread_state;

/* Leaves the thread without a member, and the code's spawns stealable. Whatever runs next sets the other locals. */
static inline void filch_thread_state_save(filch_thread_state *state) {
  state->error_number = errno;
  state->has_host_masks = filch_thread_drop_host_masks();
  state->exceptions = (filch_exception_state){0};
  filch_exception_state_swap(&state->exceptions);
  state->locals = filch_self;
  if (filch_self.member != NULL) filch_self_switch(NULL, 0);
}

static inline void filch_thread_state_restore(filch_thread_state *state) {
  if (state->locals.member != NULL) filch_self_switch(state->locals.member, state->locals.serial_depth);
  filch_self = state->locals;
  filch_exception_state_swap(&state->exceptions);
  if (state->has_host_masks) filch_thread_take_host_masks();
  errno = state->error_number;
}

/* The same if a fiber has forked meanwhile. The child is in no runtime, and keeps the masks that it has. */
static inline void filch_thread_state_restore_in_child(filch_thread_state *state) {
  state->locals.member = state->locals.stands_for = state->locals.stand_in = NULL;
  state->has_host_masks = false;
  filch_thread_state_restore(state);
}

#endif
