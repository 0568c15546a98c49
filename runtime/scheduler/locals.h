/* The state that belongs to the running code, and not to the thread under it. It travels in two ways:
 *
 * - Work that starts on another thread, such as a stolen task or a pool's job, inherits a part: filch_inherited.
 * - Code that is suspended in the middle, such as a fiber, takes all of it along: filch_locals.
 *
 * Any layer that needs such state adds a field here, and declares no thread-local variable of its own. .ci/layering
 * refuses a thread-local that it does not know. */
#ifndef FILCH_SCHEDULER_LOCALS_H
#define FILCH_SCHEDULER_LOCALS_H

#include <stdbool.h>
#include <stdint.h>

#include "runtime/platform/cpu.h"
#include "runtime/platform/thread_local.h"

typedef struct filch_member filch_member;

/* What a profile is measuring. See observe/strand.h. */
typedef struct filch_strand {
  struct filch_frame *frame; /* Null for the thread's root frame. */
  int64_t since_ns;
  bool is_paused;
} filch_strand;

/* See groups/state.h. */
typedef struct filch_group_locals {
  struct filch_group_state *group;       /* The group that the code is helping, if any, */
  struct filch_participant *participant; /* and its place there. */
  uint32_t nesting;                      /* How many tasks it is running inline, since it began to help. */
} filch_group_locals;

typedef struct filch_locals {
  filch_member *member;  /* Null outside any runtime. */
  uint32_t serial_depth; /* While above zero, spawns are plain calls. */
  void *context;         /* The user's. The innermost scope has a copy, for thieves. */
  const struct filch_help_request
      *request; /* The innermost whose work the code is part of, or null. Copied likewise. */

  bool is_stolen; /* The code is stolen work, and so no part of whatever is beneath it on the stack. */

  uint32_t tier;            /* Copied to its stand-in, for thieves. See pool/tier.h. */
  filch_member *stands_for; /* The worker in whose place this code runs, on another thread. See stand_in.h. */
  filch_member *stand_in;   /* The code's own member there, once it has needed one. */

  /* The layers above own the rest, which the scheduler only saves and restores. */
  filch_strand strand;
  struct filch_unsynced_list *unsynced; /* The checked build's list for this stack; null for the thread's own. */
  filch_group_locals group;
  struct filch_runner *runner;           /* The innermost pool job that the code is inside. */
  struct filch_pool_worker *pool_worker; /* On the thread of a pool's worker. */
  struct filch_fiber *fiber;             /* Null while a plain job runs on the fiber's stack. */
  bool is_fiber_inline;                  /* That fiber runs on its waiter's stack, and so cannot suspend. */
} filch_locals;

extern FILCH_THREAD_LOCAL filch_locals filch_self;

typedef struct filch_inherited {
  void *context;
  filch_float_mode float_mode;
  const struct filch_help_request *request;
} filch_inherited;

static inline filch_inherited filch_inherited_get(void) {
  return (filch_inherited){filch_self.context, filch_float_mode_get(), filch_self.request};
}

/* Returns the former values, which the caller puts back by a second call. */
static inline filch_inherited filch_inherited_swap(filch_inherited next) {
  const filch_inherited former = filch_inherited_get();
  filch_self.context = next.context;
  filch_self.request = next.request;
  if (next.float_mode != former.float_mode) filch_float_mode_set(next.float_mode); /* Setting is slow. */
  return former;
}

/* Calls the function with these values in place, for itself and for the thieves of its spawns. */
void filch_call_inheriting(filch_inherited values, void (*function)(void *argument), void *argument);

#endif
