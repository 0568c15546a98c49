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

/* Its address stands for the thread. A later thread at the same address inherits the deques, which does no harm. */
typedef struct filch_group_thread {
  struct filch_group_state *group; /* The one that it is helping, if any, */
  filch_group_deque *deque;        /* and its deque there. */
  uint32_t nesting;                /* How many tasks it is running inline, since it began to help. */
} filch_group_thread;

extern _Thread_local filch_group_thread filch_group_self __attribute__((tls_model("initial-exec")));

/* The deque of a thread other than the group's creator. */
typedef struct filch_group_participant {
  alignas(FILCH_CACHE_LINE) filch_group_deque deque;
  alignas(FILCH_CACHE_LINE) const filch_group_thread *thread; /* Constant, like the next. Everyone reads them. */
  struct filch_group_participant *next;
} filch_group_participant;

typedef struct filch_group_state {
  filch_help_request request;
  _Atomic uint64_t outcome;          /* Zero, until the first status and its error are set together. */
  filch_float_mode plain_mode;       /* A thread in this mode needs no new scope for a task. It may be no real mode. */
  const filch_group_thread *creator; /* The thread that initialised the group. */
  _Atomic(filch_group_participant *) participants; /* Only grows, until the wait ends. */
  filch_join_point join_point;                     /* Where profiled tasks meet the wait. */

  char gap[FILCH_CACHE_LINE]; /* Everyone reads the above, and the caller's struct is not aligned to a line. */
  filch_group_deque deque;    /* The creator's, and that of any thread that has no memory for its own. */
  char first_bytes[];         /* The rest of the caller's struct, so that a small group needs no allocation. */
} filch_group_state;

filch_group_deque *filch_group_participant_deque(filch_group_state *group);

static inline filch_group_deque *filch_group_own_deque(filch_group_state *group) {
  if (group->creator == &filch_group_self) return &group->deque;
  return filch_group_self.group == group ? filch_group_self.deque : filch_group_participant_deque(group);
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
