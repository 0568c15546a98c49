/* A runtime and its members. Both are freed only together, so any thread in the runtime may follow a pointer to any
 * member. Fields are grouped into cache lines by who writes them. */
#ifndef FILCH_SCHEDULER_STATE_H
#define FILCH_SCHEDULER_STATE_H

#include <filch/runtime.h>

#include "deque/deque.h"
#include "runtime/platform/lock.h"
#include "runtime/platform/thread.h"
#include "runtime/scheduler/scope.h"

/* The events that filch_counters_read() adds up. */
typedef enum filch_event {
  FILCH_EVENT_STEAL,
  FILCH_EVENT_FAILED_STEAL,
  FILCH_EVENT_SLEEP,
  FILCH_EVENT_WAKEUP,
  FILCH_EVENT_HEAVY_FENCE,
  FILCH_EVENT_KINDS
} filch_event;

/* A member's posted help requests, oldest first. See help_request.h. */
typedef struct filch_request_list {
  filch_lock lock;
  _Atomic uint32_t count; /* Written under the lock, and read without it. */
  struct filch_help_request *first, *last;
} filch_request_list;

/* Even a look at a deque costs its owner a cache miss, so a thief whose steals do not pay looks less often. */
typedef struct filch_backoff {
  int32_t delay_ns;            /* Added between steal rounds. Zero while steals pay. */
  int32_t credit;              /* Losses still to be overlooked: a good steal is often followed by a few tiny ones. */
  int32_t losses;              /* Since the last good steal or sleep, up to FILCH_LOSSES_TO_NAP. */
  uint64_t watched_split_word; /* The victim's, when the thief last waited for an entry to reach the minimum age. */
} filch_backoff;

/* What only a stand-in needs. See stand_in.h. */
typedef struct filch_stand_in_state {
  _Atomic bool is_suspended;
  bool is_listed;                      /* Under the lock of the member's request list. */
  _Atomic uint32_t tier;               /* That of the code which has it. */
  _Atomic(filch_member *) next_listed; /* Written under the lock of the runtime's stand-ins, like the rest. */
  filch_member *previous_listed, *next_spare, *next_made;
} filch_stand_in_state;

struct filch_wait;

typedef struct filch_stand_ins {
  /* The client's replacement for filch_joiner_sleep(). It may do work of its own instead, and then returns true. */
  _Atomic(bool (*)(const struct filch_wait *wait, bool may_help, bool *owes_notification)) sleep;
  _Atomic(filch_member *) listed; /* Those that searches visit. Written under the lock, like the next two. */
  _Atomic(filch_member *) made;
  filch_member *spare;
  filch_lock lock;
} filch_stand_ins;

/* What a thread has in a runtime: a worker's for life, or an outside caller's while it is inside. */
struct filch_member {
  filch_raw_deque deque;

  /* Constant, or seldom written. */
  alignas(FILCH_CACHE_LINE) filch_runtime *runtime;
  filch_thread *thread;  /* Null unless the runtime started it. Under the runtime's lock. */
  uint32_t worker_index; /* 0 for a caller. */
  uint32_t slot;
  bool is_caller, is_stand_in;
  _Atomic uint32_t threads_started, threads_dismissed, threads_ended; /* A worker's. See lifecycle/worker.c. */
  filch_request_list requests;
  filch_stand_in_state stand_in;

  /* The member writes these, and thieves read them. */
  alignas(FILCH_CACHE_LINE) _Atomic(filch_scope *) scope; /* The innermost. */
  filch_scope root_scope;

  /* The member and its wakers write these. See sleep.c. */
  alignas(FILCH_CACHE_LINE) _Atomic(const void *) awaited; /* While it sleeps as a joiner. */
  _Atomic uint32_t wake_count;                             /* The futex that it sleeps on. */
  _Atomic int64_t woken_at_ns;                             /* Only while a recording runs. */
  _Atomic bool is_parked;                                  /* Cleared by whoever clears its bit in `parked`. */
  bool is_counted;                                         /* The runtime's `searchers` includes this worker. */
  _Atomic uint32_t seat;                                   /* Written under the runtime's lock. */

  alignas(FILCH_CACHE_LINE) _Atomic int64_t asked_at_ns; /* When a thief last asked it to publish tasks. */

  /* Only the member writes these. */
  alignas(FILCH_CACHE_LINE) _Atomic uint64_t event_counts[FILCH_EVENT_KINDS];
  uint64_t random_state;
  uint64_t seen_ticket;      /* Of the last broadcast that it looked at. */
  filch_member *last_victim; /* Until a try there fails. */
  int64_t took_work_at_ns;   /* When its outermost stolen work began. */
  int64_t busy_since_ns;     /* These three choose how long an idle worker spins. See search.c. */
  int64_t last_gap_ns, worked_since_gap_ns;
  filch_backoff idle_backoff, joining_backoff; /* Apart, since a joiner often gets only the last bits of good work. */
};

struct filch_runtime {
  /* Constant once it has started. */
  filch_placement placement;
  filch_member **workers;
  uint32_t workers_made;    /* The length of `workers`. */
  uint32_t worker_count;    /* As users count: the caller too, and no worker that it failed to start. */
  uint32_t started_at_once; /* The other workers are started by workers. */
  struct filch_broadcast *broadcast;
  uint64_t fork_generation;
  size_t stack_size, least_stack_size;
  filch_worker_hook on_worker_start, on_worker_stop;
  filch_function on_nobody_to_wake; /* See `may_add_worker`. */
  void *hook_context;
  bool awaits_heavy_fence; /* The first worker is to enable it, which is too slow for a caller. */

  /* Seldom written. Searchers poll these. */
  alignas(FILCH_CACHE_LINE) _Atomic filch_deque_mode deque_mode;
  _Atomic bool is_stopping, may_threads_leave; /* The second is also set once any thread has been dismissed. */
  _Atomic uint32_t starts_to_come;             /* Of the workers that other workers start. */
  _Atomic(filch_member *) *seated; /* The worker on each seat, and null on the vacant one. Written under the lock, */
  _Atomic uint32_t vacant_seat;    /* like this seat, on which all callers count as sitting, */
  _Atomic uint32_t callers_made;   /* and the number of `callers` that have been made. */
  _Atomic uint64_t occupied_seats[FILCH_MAX_WORKERS / 64]; /* A bit for each seat that is worth a thief's look. */

  /* Written as threads sleep and wake. Each notification reads these. */
  alignas(FILCH_CACHE_LINE) _Atomic uint32_t sleeping_joiners;
  _Atomic bool may_add_worker;   /* A client sets this to have its hook called when work finds no worker to wake. */
  _Atomic uint32_t parked_count; /* Never below the number of bits in `parked`. */
  _Atomic uint64_t parked[FILCH_MAX_WORKERS / 64]; /* A bit for each of `workers`. */

  /* Each counted searcher must look for work once more before it stops. While there is one, no idle worker is woken. */
  alignas(FILCH_CACHE_LINE) _Atomic uint32_t searchers;
  alignas(FILCH_CACHE_LINE) _Atomic int64_t last_force_ns; /* When a thief last ran the heavy fence. */
  filch_lock lock;                                         /* No user code runs under it. */

  alignas(FILCH_CACHE_LINE) filch_stand_ins stand_ins;

  alignas(FILCH_CACHE_LINE) _Atomic uint64_t callers_inside[FILCH_MAX_CALLERS / 64]; /* A bit for each of `callers`. */
  filch_member *callers[FILCH_MAX_CALLERS]; /* Each is written once, before `callers_made` covers it. */
};

static inline void filch_count_event(filch_member *self, filch_event event) {
  const uint64_t count = atomic_load_explicit(&self->event_counts[event], memory_order_relaxed);
  atomic_store_explicit(&self->event_counts[event], count + 1, memory_order_relaxed);
}

static inline filch_scope *filch_own_scope(const filch_member *self) {
  return atomic_load_explicit(&self->scope, memory_order_relaxed);
}

static inline filch_scope *filch_scope_of(const filch_member *other) {
  return atomic_load_explicit(&other->scope, memory_order_acquire); /* Pairs with entering and leaving a scope. */
}

#endif
