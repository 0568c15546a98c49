/* What lies inside a filch_group.
 *
 * Each thread that takes part has a deque. The request is posted whenever a deque has tasks and no helper is looking
 * for them, so the group has finished once the request is down and its helpers have left. All memory belongs to the
 * group, and goes at the wait: nothing is left with a thread that may exit. */
#ifndef FILCH_GROUPS_STATE_H
#define FILCH_GROUPS_STATE_H

#include "runtime/groups/group_deque.h"
#include "runtime/observe/strand.h"
#include "runtime/scheduler/help_request.h"
#include "runtime/scheduler/locals.h"

/* Stands for the calling thread when it looks for its deque. Any thread may use any deque, so no harm is done when
 * fibers on one thread share this address, or a later thread inherits it. */
static inline const void *filch_group_thread_key(void) { return &filch_self; }

/* The deque of a thread other than the group's creator. */
typedef struct filch_group_participant {
  alignas(FILCH_CACHE_LINE) filch_group_deque deque;
  alignas(FILCH_CACHE_LINE) const void *thread; /* Constant, like the next. Everyone reads them. */
  struct filch_group_participant *next;
} filch_group_participant;

typedef struct filch_group_state {
  filch_help_request request;
  _Atomic uint64_t outcome;    /* Zero, until the first status and its error are set together. */
  filch_float_mode plain_mode; /* A thread in this mode needs no new scope for a task. It may be no real mode. */
  const void *creator;         /* The thread that initialised the group. */
  _Atomic(filch_group_participant *) participants; /* Only grows, until the wait ends. */
  filch_join_point join_point;                     /* Where profiled tasks meet the wait. */

  char gap[FILCH_CACHE_LINE]; /* Everyone reads the above, and the caller's struct is not aligned to a line. */
  filch_group_deque deque;    /* The creator's, and that of any thread that has no memory for its own. */
  char first_bytes[];         /* The rest of the caller's struct, so that a small group needs no allocation. */
} filch_group_state;

filch_group_deque *filch_group_participant_deque(filch_group_state *group);

static inline filch_group_deque *filch_group_own_deque(filch_group_state *group) {
  if (group->creator == filch_group_thread_key()) return &group->deque;
  return filch_self.group.group == group ? filch_self.group.deque : filch_group_participant_deque(group);
}

/* Runs the task, or its clean-up if the group is cancelled, and gives back its argument buffer. */
void filch_group_run(filch_group_state *group, filch_taken_task *taken);

/* Runs the deque's newest tasks until it has no more than `kept`. */
void filch_group_drain(filch_group_state *group, filch_group_deque *deque, size_t kept);

/* The request's callback. */
void filch_group_help(filch_help_request *request);

/* Runs the group's tasks until all have ended, and then frees the deques. */
void filch_group_join(filch_group_state *group);

#endif
