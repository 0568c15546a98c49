/* What the members of a runtime share. Fields are grouped by how often they are written. */
#ifndef FILCH_SCHEDULER_STATE_H
#define FILCH_SCHEDULER_STATE_H

#include "runtime/platform/placement.h"
#include "runtime/scheduler/member.h"

struct filch_runtime {
  /* Constant once it has started. */
  filch_placement placement;
  filch_member **workers;
  uint32_t worker_places; /* The length of `workers`. */
  uint32_t worker_count;  /* As users count: the caller too, and no worker that failed to start. */
  uint32_t most_searchers;
  uint64_t fork_generation;
  size_t stack_size;
  filch_worker_hook on_worker_start, on_worker_stop;
  void *hook_context;
  bool awaits_heavy_fence; /* The first worker is to enable it, which is too slow for a caller. */
  bool has_caller_seat;
  uint32_t kept_threads;   /* None retires unless there are more than this. */
  int64_t retire_after_ns; /* 0 if none ever does. */

  /* Seldom written. Searchers poll these, and each notification reads the two counts of sleepers. */
  alignas(FILCH_CACHE_LINE) _Atomic filch_deque_mode deque_mode;
  _Atomic bool is_stopping;          /* Under the lock, like the next four. */
  _Atomic(filch_member *) *seated;   /* The worker on each seat, and null on the vacant one. */
  _Atomic uint32_t vacant_seat;      /* Callers count as sitting here. */
  _Atomic uint32_t caller_places;    /* How many of `callers` have been made. */
  _Atomic uint32_t parked_count;     /* The lengths of `parked` and `unstaffed` together. */
  _Atomic uint32_t sleeping_joiners; /* Each adds itself. */
  _Atomic bool has_start_failed;     /* Since the inbox last notified. Only a hint. */

  alignas(FILCH_CACHE_LINE) _Atomic uint32_t searchers; /* Each adds itself, or is added by its waker. */
  _Atomic int64_t last_force_ns;                        /* Whoever forces. */

  alignas(FILCH_CACHE_LINE) filch_request_list inbox;

  alignas(FILCH_CACHE_LINE) filch_lock lock; /* No user code runs under it. */
  filch_member *parked;                      /* Newest first, since its cache is warmest. */
  filch_member *unstaffed;                   /* Places whose thread has not started, or has retired. */
  _Atomic uint32_t thread_count;             /* Started, and not retired. Also read without the lock. */
  _Atomic uint32_t starts_under_way;         /* Likewise. */
  uint32_t callers_inside;
  filch_member *callers[FILCH_MAX_CALLERS]; /* Each is written once, before `caller_places` covers it. */
};

/* Sequentially consistent: a sleeper that misses a new caller is seen by that caller's first notification. */
static inline uint32_t filch_caller_places(const filch_runtime *runtime) {
  return atomic_load_explicit(&runtime->caller_places, memory_order_seq_cst);
}

/* Only a hint: workers sleep, and none looks for work. */
static inline bool filch_searchers_have_given_up(const filch_runtime *runtime) {
  return atomic_load_explicit(&runtime->parked_count, memory_order_relaxed) != 0 &&
         atomic_load_explicit(&runtime->searchers, memory_order_relaxed) == 0;
}

/* Members are numbered for iteration: the workers, and then the callers. */
static inline uint32_t filch_member_count(const filch_runtime *runtime) {
  return runtime->worker_places + filch_caller_places(runtime);
}

static inline filch_member *filch_member_at(const filch_runtime *runtime, uint32_t number) {
  return number < runtime->worker_places ? runtime->workers[number] : runtime->callers[number - runtime->worker_places];
}

#endif
