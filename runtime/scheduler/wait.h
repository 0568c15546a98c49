/* What a thread that has nothing to run is waiting for, and so what it may take meanwhile. */
#ifndef FILCH_SCHEDULER_WAIT_H
#define FILCH_SCHEDULER_WAIT_H

#include "runtime/platform/clock.h"
#include "runtime/scheduler/scope.h"

typedef struct filch_wait {
  const void *subject; /* A joiner's record or request: it takes only what lies under it. An idle worker has none. */
  uint64_t subject_depth;
  bool (*is_over)(const void *condition); /* Its loads are sequentially consistent, for the sleep protocol. */
  const void *condition;
} filch_wait;

static inline bool filch_wait_is_over(const filch_wait *wait) { return wait->is_over(wait->condition); }

/* Spins until then, or until the wait is over. Returns the time. */
static inline int64_t filch_wait_pause_until(const filch_wait *wait, int64_t end_ns) {
  for (;;) {
    filch_cpu_relax();
    const int64_t now_ns = filch_clock_ns();
    if (now_ns >= end_ns || filch_wait_is_over(wait)) return now_ns;
  }
}

static inline bool filch_wait_admits(const filch_wait *wait, const filch_scope *scope) {
  return wait->subject == NULL || filch_scope_is_under(scope, wait->subject, wait->subject_depth);
}

#endif
