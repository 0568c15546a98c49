/* The one loop in which a thread with nothing to run finds work, or sleeps. */
#ifndef FILCH_SCHEDULER_SEARCH_H
#define FILCH_SCHEDULER_SEARCH_H

#include "runtime/platform/clock.h"
#include "runtime/scheduler/state.h"

/* What a thread is waiting for, and so which work it may take meanwhile. */
typedef struct filch_wait {
  /* Its loads are sequentially consistent. Whoever ends the wait does so by such a write, and then wakes the waiter. */
  bool (*is_over)(const void *condition);
  const void *condition;

  /* A joiner takes only work under its subject: the record, help request or broadcast that it waits for. Null for
   * an idle worker, which may take anything. */
  const void *subject;
  uint64_t subject_depth; /* Of the scope in which the subject was made. */

  /* For an idle worker. */
  bool is_patient;       /* The end of the wait is not urgent, so the worker may nap and yield while it searches. */
  int64_t most_sleep_ns; /* It gives up the wait after sleeping this long; 0 for never. */
} filch_wait;

/* Runs other threads' work, as far as the wait admits it, until the wait is over. False if it gave up instead. It
 * takes no work that was made after the wait ended, since it asks again between seeing work and taking it. */
bool filch_work_until(filch_member *self, const filch_wait *wait);

/* For a worker between two pieces of its own work: one steal round. Returns whether it found work, and ran it. */
bool filch_try_to_steal(filch_member *self);

static inline bool filch_wait_is_over(const filch_wait *wait) { return wait->is_over(wait->condition); }

/* The join rule. */
static inline bool filch_wait_admits(const filch_wait *wait, const filch_scope *scope) {
  return wait->subject == NULL || filch_scope_is_under(scope, wait->subject, wait->subject_depth);
}

/* Whether a searching thread should stop what it is doing: its wait is over, or a broadcast has a share for it. */
bool filch_search_is_interrupted(const filch_member *self, const filch_wait *wait);

/* Spins until then; or until the search is interrupted, and then returns false. `now_ns` may be null. */
bool filch_pause_until(const filch_member *self, const filch_wait *wait, int64_t end_ns, int64_t *now_ns);

#endif
