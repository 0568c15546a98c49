/* A member is a thread's place in a runtime: a worker's for life, or a caller's while it is inside. */
#ifndef FILCH_SCHEDULER_MEMBER_H
#define FILCH_SCHEDULER_MEMBER_H

#include <filch/runtime.h>

#include "deque/deque.h"
#include "runtime/platform/lock.h"
#include "runtime/platform/thread.h"
#include "runtime/scheduler/backoff.h"
#include "runtime/scheduler/events.h"
#include "runtime/scheduler/scope.h"

/* Posted requests, oldest first. */
typedef struct filch_request_list {
  filch_lock lock;
  _Atomic uint32_t count; /* Written under the lock, and read without it. */
  struct filch_help_request *first, *last;
} filch_request_list;

/* Freed only with the runtime, so any thread may use a pointer to one. Fields are grouped by who writes them. */
struct filch_member {
  filch_raw_deque deque;

  /* Constant once the runtime has started. */
  alignas(FILCH_CACHE_LINE) filch_runtime *runtime;
  filch_thread *thread;  /* Null for a caller. Under the runtime's lock where threads come and go. */
  uint32_t worker_index; /* 0 for a caller. */
  uint32_t slot;
  bool is_caller;
  filch_request_list request_list; /* Anyone, but seldom. */
  filch_request_list mailbox;      /* Likewise. See mail.h. */

  /* The member writes these, and thieves read them. */
  alignas(FILCH_CACHE_LINE) _Atomic(filch_scope *) scope;
  filch_scope root_scope;

  /* Other threads write these. */
  alignas(FILCH_CACHE_LINE) _Atomic(const void *) awaited; /* While it sleeps as a joiner. See sleep.c. */
  _Atomic uint32_t wake_count;                             /* The futex that it sleeps on. */
  _Atomic int64_t woken_at_ns;                             /* Only while a recording runs. */
  _Atomic bool is_parked;                                  /* Under the runtime's lock, like the next six. */
  _Atomic uint32_t seat;
  _Atomic uint32_t lodgers; /* The worker also changes it without the lock. See mail.h. */
  filch_member *next_parked;
  filch_thread *predecessor; /* The retired thread that a starting one must join, before it uses this place. */
  bool is_taken;             /* A caller's place is in use. */
  _Atomic bool has_finished; /* A worker has left the scheduler for good. */

  alignas(FILCH_CACHE_LINE) _Atomic int64_t asked_at_ns; /* Thieves: when one last asked for entries. */

  /* The member's own. */
  alignas(FILCH_CACHE_LINE) filch_tally tally;
  uint64_t random_state;
  filch_backoff idle_backoff, joining_backoff; /* Apart, since a joiner often gets only the scraps of good work. */
  uint32_t watched; /* With the next, shares its time between the inbox and other workers' tasks. See inbox.h. */
  bool steals_first;
  bool had_mail;
  uint32_t next_landlord; /* Which worker to compare lodgers with. */
  bool has_retired;
};

/* Null if there is no memory. */
filch_member *filch_member_create(filch_runtime *runtime, uint32_t slot);
void filch_member_destroy(filch_member *member);

static inline filch_scope *filch_own_scope(const filch_member *member) {
  return atomic_load_explicit(&member->scope, memory_order_relaxed);
}

static inline filch_scope *filch_scope_of(const filch_member *other) {
  return atomic_load_explicit(&other->scope, memory_order_acquire); /* Pairs with entering and leaving. */
}

#endif
