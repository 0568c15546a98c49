/* Sleeping and waking. docs/sleep.md has the protocol. */
#ifndef FILCH_SCHEDULER_SLEEP_H
#define FILCH_SCHEDULER_SLEEP_H

#include "runtime/scheduler/member.h"
#include "runtime/scheduler/wait.h"

/* After a sequentially consistent write has put work in the scope: wakes one thread that may take it, if none looks.
 * Work in the inbox has a null scope. */
void filch_notify(filch_runtime *runtime, const filch_scope *scope);

/* An idle worker counts as a searcher between these two. The first returns false if there were enough already. */
bool filch_searcher_begin(filch_runtime *runtime);
void filch_searcher_end(filch_member *worker, const filch_wait *wait);

/* Sleeps until the worker is wanted as a searcher again, it retires, or the runtime stops. */
void filch_searcher_park(filch_member *worker, const filch_wait *wait);

/* After its mailbox has been given an request. */
void filch_worker_wake(filch_member *worker);

/* Under the lock, or before any thread starts: the place counts as parked, and waking it starts a thread. */
void filch_list_unstaffed(filch_member *worker);

/* Sleeps until the wait is over or there is work under it, and may return early. `owes_notification` says whether the
 * joiner has absorbed a notification that it must pass on. */
void filch_joiner_sleep(filch_member *joiner, const filch_wait *wait, bool may_help, bool *owes_notification);

/* Wakes the member if it sleeps on the subject, which may be dead by now. The first is for a wait that has ended. The
 * second hands over a notification, and returns whether it did. */
void filch_joiner_wake(filch_member *joiner, const void *subject);
bool filch_joiner_wake_for_work(filch_member *joiner, const void *subject);

/* Ends every idle worker's wait, now and from now on. */
void filch_stop_searchers(filch_runtime *runtime);

#endif
