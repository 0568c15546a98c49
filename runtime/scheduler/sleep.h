/* Sleeping and waking. docs/sleep.md has the protocol. */
#ifndef FILCH_SCHEDULER_SLEEP_H
#define FILCH_SCHEDULER_SLEEP_H

#include "runtime/scheduler/search.h"

/* ---- For whoever makes work, or ends a wait. Each follows a sequentially consistent write. ---- */

/* There is work in the scope: wakes one thread that may take it, unless a worker is searching. A null scope stands for
 * a client's own work, which ends the wait of any idle worker. */
void filch_notify(filch_runtime *runtime, const filch_scope *scope);

/* The same, if any member but `self` has tasks or help requests. */
void filch_notify_if_work(filch_member *self);

/* This idle worker's wait has ended. */
void filch_worker_wake(filch_member *worker);

/* There is plenty of work: wakes up to so many parked workers, even if others are searching. */
void filch_wake_workers(filch_runtime *runtime, uint32_t most);

/* Every idle worker's wait has ended. */
void filch_wake_all_workers(filch_runtime *runtime);

/* Wakes the member if it sleeps on the subject, which may be dead by now. The first is for a wait that has ended. The
 * second stands in for a notification, if it returns true. */
void filch_joiner_wake(filch_member *joiner, const void *subject);
bool filch_joiner_wake_for_work(filch_member *joiner, const void *subject);

/* For `on_nobody_to_wake`: counts a worker whose thread is about to start as searching, so that this
 * notification and the next ones wake nobody else. False if some worker is searching by now. If the thread does not
 * start, cancel. */
bool filch_searcher_reserve(filch_member *worker);
void filch_searcher_cancel(filch_member *worker);

/* Only a hint: workers sleep, and none looks for work. */
static inline bool filch_searchers_have_given_up(const filch_runtime *runtime) {
  return atomic_load_explicit(&runtime->parked_count, memory_order_relaxed) != 0 &&
         atomic_load_explicit(&runtime->searchers, memory_order_relaxed) == 0;
}

/* Only a hint: the member has no tasks and no help requests. */
bool filch_member_is_quiet(const filch_member *member);

/* ---- For the search loop ---- */

/* Counts the idle worker as a searcher, even if others are. */
void filch_searcher_count(filch_member *worker);

/* After a failed steal round. Counts the idle worker as a searcher if none is, and stops counting it if another is.
 * Returns whether it is counted. One is enough to spare notifications a wake-up, and counting all would make every
 * steal write the same cache line. */
bool filch_searcher_keep_one_counted(filch_member *worker);

/* Ends an idle worker's search. The last counted searcher wakes a successor if work remains. `is_diverted` means that
 * the worker found work or timed out, so if its wait is over too, another worker must see to that. */
void filch_searcher_end(filch_member *worker, const filch_wait *wait, bool is_diverted);

/* For a worker that was woken. If there is work it wakes some more, unless so many searchers are counted already. */
void filch_wake_more_workers(filch_member *self, uint32_t most_searchers);
bool filch_should_wake_before_search(const filch_runtime *runtime);

/* Sleeps until the worker is wanted as a searcher again, or its wait is over. False if it slept its longest instead. */
bool filch_searcher_park(filch_member *worker, const filch_wait *wait);

/* Sleeps until the wait is over or there is work under it, and may return early. A notification wakes one thread. If
 * that is a joiner, it must notify again later, or idle workers would sleep beside work: `owes_notification` says so.
 */
void filch_joiner_sleep(filch_member *joiner, const filch_wait *wait, bool may_help, bool *owes_notification);

/* A short sleep that nobody is told of, and so nobody ends. */
void filch_nap_until(filch_member *self, int64_t deadline_ns);

#endif
