/* Groups are a second, smaller work-stealing scheduler, with queues and stealing of their own.
 *
 * They cannot use the Chase-Lev deques. An entry there points into its spawner's stack frame, and must be synced before
 * that frame returns. A group's task outlives its spawner, may be added by any thread, and is never synced by itself.
 * So each thread that takes part in a group has a queue that holds copies of the tasks (group_deque.h), and threads
 * steal from those queues in batches (help.c). Groups have no threads and never sleep: they borrow idle workers and
 * joiners from the scheduler by a help request, which also applies the join rule.
 *
 * The invariant: a deque with tasks is listed (participants.h), or its owner is about to list it or pop them. While any
 * deque is listed, the request is posted, or is held by a helper that will post it before running a task. So the group
 * has finished once the request is down and its helpers have left.
 *
 * All memory belongs to the group and is freed by the wait, so nothing is left with a thread that may exit.
 *
 * This file has what lies inside a filch_group. */
#ifndef FILCH_GROUPS_STATE_H
#define FILCH_GROUPS_STATE_H

#include "runtime/groups/participants.h"
#include "runtime/observe/strand.h"
#include "runtime/scheduler/help_request.h"
#include "runtime/scheduler/locals.h"

/* Stands for the calling thread when it looks for its deque. Any thread may use any deque, so no harm is done when
 * fibers on one thread share this address, or a later thread inherits it. */
static inline const void *filch_group_thread_key(void) { return &filch_self; }

typedef struct filch_group_state {
  /* Helpers write these. */
  filch_help_request request;
  filch_participants participants;
  filch_join_point join_point; /* Where profiled tasks meet the wait. */

  /* Every spawn and task reads these. */
  alignas(FILCH_CACHE_LINE) _Atomic uint64_t outcome; /* Zero, until the first status and its error are set together. */
  /* A thread in this floating-point mode can run a task without entering a scope. It is the group's mode; or an
   * impossible value, if thieves of a task's spawns would not inherit that mode from the creator's scope. */
  filch_float_mode plain_mode;
  const void *creator_thread;            /* The key of the thread that initialised the group. */
  uint32_t full_count;                   /* How many tasks fill a deque. */
  _Atomic(filch_participant *) producer; /* The last victim that was in a loop of spawns, or null. Only a hint. */
  const struct filch_group_state *outer; /* The group whose task initialised this one, or null. It outlives this one. */
  struct filch_dependencies *dependencies; /* Null until the first dependent task. See dependencies.h. */

  filch_participant creator; /* Shared with any thread that has no memory for a participant of its own. */
  char first_bytes[];        /* The rest of the caller's struct, so that a small group needs no allocation. */
} filch_group_state;

/* The caller's struct has no particular alignment, so the state starts at the first cache line inside it. */
static inline filch_group_state *filch_group_state_of(const filch_group *group) {
  return (filch_group_state *)((char *)group + -(uintptr_t)group % alignof(filch_group_state));
}

/* Cancels the group, unless it has an outcome already. */
void filch_group_set_outcome(filch_group_state *group, filch_status status, int error);

static inline filch_participant *filch_group_own_participant(filch_group_state *group) {
  if (group->creator_thread == filch_group_thread_key()) return &group->creator;
  if (filch_self.group.group == group) return filch_self.group.participant;
  filch_participant *const own =
      filch_participants_find_or_add(&group->participants, filch_group_thread_key(), group->full_count);
  return own != NULL ? own : &group->creator;
}

/* Call it after adding to a participant's deque, so that thieves find the tasks. */
static inline void filch_group_announce_tasks(filch_group_state *group, filch_participant *own) {
  if (!filch_participant_is_listed(own) && filch_participant_list(own)) filch_help_request_post(&group->request);
}

/* A spawn that never runs its task inline, and tells nothing to profiles or ThreadSanitizer. False if there is no
 * memory. */
bool filch_group_try_to_queue(filch_group *group, filch_group_task task, const void *args, size_t size);

/* Runs the task; or in a cancelled group, its clean-up. An error cancels the group before this returns. */
void filch_group_call(filch_group_state *group, const filch_call *call, void *args);

/* Does the same for a new task, on a copy of its arguments. It needs no memory. */
void filch_group_run_now(filch_group_state *group, filch_group_task task, filch_group_cleanup cleanup, const void *args,
                         size_t size);

/* Pops the deque's newest task, if there is any, and runs it. In a cancelled group, runs its clean-up instead. */
void filch_group_run_newest(filch_group_state *group, filch_group_deque *deque);

/* Does the same until the deque has at most `kept` tasks. Returns how many it popped. */
size_t filch_group_drain(filch_group_state *group, filch_group_deque *deque, size_t kept);

/* The help request's callback: steals and runs tasks while there are some to be had. */
void filch_group_help(filch_help_request *request);

/* Puts off the next steal from the victim, after stolen tasks have cost that much more than they saved. */
void filch_group_back_off(filch_participant *victim, int64_t loss_ns, int64_t now_ns);

/* For the creator: runs one queued task. False if there is none, and then the request is down, or was posted since. */
bool filch_group_help_once(filch_group_state *group);

/* Runs the group's tasks until all have ended. */
void filch_group_join(filch_group_state *group);

#endif
