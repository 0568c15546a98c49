/* The default runtime, and the rest of the library's process-wide state. */
#ifndef FILCH_LIFECYCLE_DEFAULT_RUNTIME_H
#define FILCH_LIFECYCLE_DEFAULT_RUNTIME_H

#include "runtime/scheduler/self.h"
#include "runtime/scheduler/stand_in.h"

/* Returns the thread's member of the default runtime, which it keeps until it exits; or null if none can be had. */
filch_member *filch_join_default_runtime(void);

/* For a thread that is ending, since nothing would make it leave again. */
void filch_never_join_default_runtime(void);

static inline filch_member *filch_current_member(void) {
  if (filch_self.member != NULL) return filch_self.member;
  return filch_self.stands_for != NULL ? filch_stand_in_take() : filch_join_default_runtime();
}

/* Null if this thread's spawns are plain calls. */
static inline filch_member *filch_parallel_member(void) {
  return filch_self.serial_depth == 0 ? filch_current_member() : NULL;
}

/* Null also if nobody could steal from it. */
static inline filch_member *filch_member_with_thieves(void) {
  filch_member *const self = filch_parallel_member();
  return self != NULL && self->deque.mode != FILCH_DEQUE_SOLO ? self : NULL;
}

/* The thread's own runtime, or else the default one, even if that has no room for it. Null if it could not start. */
const filch_runtime *filch_current_runtime(void);

/* Comes before any runtime is made, so that a fork is noticed. False if there was no memory for that. */
bool filch_watch_process(void);

/* Differs between a process and its forked child. */
uint64_t filch_fork_generation(void);

#endif
