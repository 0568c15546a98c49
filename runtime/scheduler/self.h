/* The calling thread's cursor, and its binding to a member's deque.
 *
 * The cursor is attached to the deque if the thread has a member and is not serial. Otherwise it is detached: it points
 * at a dummy slot, and every spawn takes the slow path. */
#ifndef FILCH_SCHEDULER_SELF_H
#define FILCH_SCHEDULER_SELF_H

#include "runtime/scheduler/state.h"

/* The member whose deque the cursor is attached to, or null. */
static inline filch_member *filch_attached_member(void) {
  return filch_self.serial_depth == 0 ? filch_self.member : NULL;
}

/* Whether thieves of the next spawns will get this thread's floating-point mode. A slow push to an empty deque records
 * the mode, and it is cheaper to see that one is coming than to read the mode. */
static inline bool filch_spawns_inherit_float_mode(const filch_member *self) {
  const bool is_next_push_slow = FILCH_DETAIL_LOAD_LIMIT(&filch_detail_cursor_v1.push_limit) == INT64_MIN;
  if (is_next_push_slow && filch_deque_size(&self->deque) == 0) return true;
  return atomic_load_explicit(&filch_own_scope(self)->float_mode, memory_order_relaxed) == filch_float_mode_get();
}

/* Sets the thread's member and serial depth. What it had queued stays stealable, and is there on its return. */
void filch_self_switch(filch_member *member, uint32_t serial_depth);

/* These send the attached member's next spawn down the slow path. The first does not, in a runtime of one worker. */
void filch_self_seal(filch_member *self);
void filch_self_go_fenced(filch_member *self);

/* Adopts the runtime's deque mode; or fenced mode during a profile, which needs to see every spawn. */
void filch_self_refresh_mode(filch_member *self);

/* Points a detached cursor back at the dummy slot. */
void filch_self_reset_cursor(void);

#endif
