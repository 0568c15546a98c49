/* Work that is certain to be stolen. It needs only the core, and no test framework. */
#ifndef FILCH_TESTS_SUPPORT_STEALING_H
#define FILCH_TESTS_SUPPORT_STEALING_H

#include <filch/counters.h>
#include <filch/worker.h>

#include "tests/support/latch.h"

typedef struct stolen_call {
  filch_function function;
  void *context;
  latch is_stolen;
} stolen_call;

static inline void run_stolen_call(void *argument) {
  stolen_call *const call = argument;
  latch_open(&call->is_stolen);
  call->function(call->context);
}

static inline void wait_for_theft(void *call) { latch_wait(&((stolen_call *)call)->is_stolen); }

/* Calls the function in a task that another thread has taken, and joins it. It needs a free worker. */
static inline void run_on_thief(filch_function function, void *context) {
  stolen_call call = {function, context, LATCH_CLOSED};
  filch_join(wait_for_theft, &call, run_stolen_call, &call);
}

static inline void occupy_thief(latch *has_begun, latch *may_end) {
  latch_open(has_begun);
  latch_wait(may_end);
}
FILCH_VOID_TASK(occupy_thief, latch *, latch *);

/* A task that keeps one thief busy, until it is recalled or `may_end` is opened. */
typedef struct decoy {
  latch has_begun, may_end;
  filch_task(occupy_thief) record;
} decoy;

static inline void send_decoy(decoy *busy) {
  busy->has_begun = (latch)LATCH_CLOSED;
  busy->may_end = (latch)LATCH_CLOSED;
  filch_spawn(occupy_thief, &busy->record, &busy->has_begun, &busy->may_end);
  latch_wait(&busy->has_begun);
}

static inline void recall_decoy(decoy *busy) {
  latch_open(&busy->may_end);
  filch_sync(occupy_thief, &busy->record);
}

typedef struct meeting {
  filch_function function;
  void *context;
  size_t uninvited;
  pthread_barrier_t all_are_here;
} meeting;

static inline void attend_meeting(void *argument) {
  meeting *const all = argument;
  pthread_barrier_wait(&all->all_are_here);
  if (all->function != NULL) all->function(all->context);
}

static inline void invite_to_meeting(void *argument) {
  meeting *const all = argument;
  if (--all->uninvited == 0) {
    attend_meeting(all);
  } else {
    filch_join(invite_to_meeting, all, attend_meeting, all);
  }
}

/* Calls the function, which may be null, once on each worker of an otherwise idle runtime, the caller included. All but
 * one of the calls are stolen from a caller that is blocked. */
static inline void run_on_every_worker(filch_function function, void *context) {
  meeting all = {.function = function, .context = context, .uninvited = filch_worker_count()};
  pthread_barrier_init(&all.all_are_here, NULL, (unsigned)all.uninvited);
  invite_to_meeting(&all);
  pthread_barrier_destroy(&all.all_are_here);
}

/* For use as a callback: returns once every worker has shown that it takes work. */
static inline void meet_every_worker(void *unused) { run_on_every_worker(NULL, unused); }

/* Idle workers and joiners. Null means the current runtime. */
static inline uint64_t count_sleepers(const filch_runtime *runtime) {
  const filch_counters counters = filch_counters_read(runtime);
  return counters.sleeps - counters.wakeups;
}

#endif
