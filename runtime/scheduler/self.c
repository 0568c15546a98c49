#include "runtime/scheduler/self.h"

#include "deque/split_word.h"
#include "runtime/scheduler/observer.h"
#include "runtime/scheduler/sleep.h"

/* A push writes its slot before it tests its limit. Detached cursors all write here, and nobody reads it. */
static filch_detail_slot dummy_slot;

FILCH_THREAD_LOCAL filch_detail_cursor filch_detail_cursor_v1 = {
    .origin = (uintptr_t)&dummy_slot, .push_limit = INT64_MIN, .pop_limit = INT64_MAX, .demand_limit = INT64_MAX};

_Atomic uint32_t filch_recordings;

void filch_self_reset_cursor(void) {
  atomic_store_explicit(&filch_detail_cursor_v1.bottom, 0, memory_order_relaxed);
  filch_detail_cursor_v1.origin = (uintptr_t)&dummy_slot;
  filch_cursor_trip(&filch_detail_cursor_v1);
}

void filch_self_seal(filch_member *self) {
  if (filch_deque_seal(&self->deque)) filch_notify(self->runtime, filch_own_scope(self));
}

void filch_self_go_fenced(filch_member *self) {
  self->deque.mode = FILCH_DEQUE_FENCED;
  filch_self_seal(self);
}

void filch_self_refresh_mode(filch_member *self) {
  self->deque.mode = filch_is_profiling() ? FILCH_DEQUE_FENCED
                                          : atomic_load_explicit(&self->runtime->deque_mode, memory_order_relaxed);
}

void filch_self_switch(filch_member *member, uint32_t serial_depth) {
  filch_member *const previous = filch_attached_member();
  if (previous != NULL) {
    if (filch_deque_detach(&previous->deque, filch_cpu_nap)) filch_notify(previous->runtime, filch_own_scope(previous));
    filch_self_reset_cursor();
  }
  filch_self.member = member;
  filch_self.serial_depth = serial_depth;
  if (filch_attached_member() == NULL) return;
  filch_self_refresh_mode(member);
  filch_deque_attach(&member->deque, &filch_detail_cursor_v1);
}
