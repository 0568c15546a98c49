/* The calling thread's own state, and the binding of its cursor to a member's deque. */
#ifndef FILCH_SCHEDULER_SELF_H
#define FILCH_SCHEDULER_SELF_H

#include "runtime/scheduler/member.h"

/* The cursor is attached to the member's deque if there is a member and the thread is not serial. Otherwise it is
 * loose: it points at a dummy slot, and every spawn is slow. */
typedef struct filch_thread_state {
  filch_member *member;
  void *context;         /* The user's. The innermost scope has a copy, for thieves. */
  uint32_t serial_depth; /* While above zero, spawns are plain calls. */
  bool is_exiting;       /* It may not join the default runtime again, since nothing would detach it. */
} filch_thread_state;

extern _Thread_local filch_thread_state filch_self __attribute__((tls_model("initial-exec")));

/* The member whose deque the cursor is attached to, or null. */
static inline filch_member *filch_attached_member(void) {
  return filch_self.serial_depth == 0 ? filch_self.member : NULL;
}

/* Whether the next spawns' thieves will get this thread's floating-point mode. A slow push to an empty deque records
 * it, and that is cheaper to find out than the mode is to read. */
static inline bool filch_spawns_inherit_float_mode(const filch_member *self) {
  if (FILCH_DETAIL_LOAD_LIMIT(&filch_detail_cursor_v1.push_limit) == INT64_MIN && filch_deque_size(&self->deque) == 0)
    return true;
  return atomic_load_explicit(&filch_own_scope(self)->float_mode, memory_order_relaxed) == filch_float_mode_get();
}

/* Makes this the thread's member and serial depth. Whatever it had queued stays stealable, and is there on its return.
 */
void filch_self_switch(filch_member *member, uint32_t serial_depth);

/* These send the attached member's next spawn down the slow path. The first does not, in a runtime of one worker. */
void filch_self_seal(filch_member *self);
void filch_self_go_fenced(filch_member *self);

/* Takes up the runtime's mode. A profile needs to see every spawn, and a fenced deque shows it them. */
void filch_self_refresh_mode(filch_member *self);

/* Puts a loose cursor back as it started. */
void filch_self_reset_cursor(void);

#endif
