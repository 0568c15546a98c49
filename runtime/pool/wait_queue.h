/* A condition variable for threads and fibers alike. Every call is made under the lock that guards the condition.
 *
 * A notified fiber may not run for a long time, if its thread is busy. So a notification goes on to waiters on other
 * threads until it reaches one that will run at once. To keep that cheap, the queue lists only the oldest waiter of
 * each thread. The thread's other waiters stand behind that one, so a waiter that leaves while the condition still
 * holds must notify again. A fiber that has a loan (lending.h) may be the only one of its thread that can run, so it
 * steps forward and is listed too. */
#ifndef FILCH_POOL_WAIT_QUEUE_H
#define FILCH_POOL_WAIT_QUEUE_H

#include "runtime/platform/lock.h"
#include "runtime/pool/fiber_hooks.h"
#include "runtime/pool/list.h"

/* All zero is empty. */
typedef struct filch_wait_queue {
  filch_list listed;
} filch_wait_queue;

/* It lives on the stack of the code that waits. */
typedef struct filch_waiter {
  filch_link link;
  bool is_listed, blocks_thread;
  bool is_incidental; /* A submitter sets it after entering. See fiber/assignment.h. */
  _Atomic bool is_notified;
  _Atomic uint32_t *wake_count; /* Its thread's futex, which a fiber does not use. */
  filch_fiber *fiber;           /* Null for a thread. */
  const void *fiber_thread;     /* Null if the waiter blocks its thread, and so must stand behind none of its fibers. */
  struct filch_waiter *previous_peer, *next_peer; /* A ring of the thread's waiters, in the order of their arrival. */
  filch_wait_queue *behind_in;                    /* Null unless it entered behind a peer. Only its owner uses it. */
} filch_waiter;

static inline bool filch_wait_queue_is_empty(const filch_wait_queue *queue) {
  return filch_list_is_empty(&queue->listed);
}

/* Whether some waiter blocks its thread, and so needs nothing else to answer a notification. */
bool filch_wait_queue_has_thread(const filch_wait_queue *queue);

/* ---- Waiting ---- */

/* A waiter keeps its turn from entering to leaving, however often it sleeps. */
void filch_wait_queue_enter(filch_wait_queue *queue, filch_waiter *waiter);
void filch_wait_queue_leave(filch_wait_queue *queue, filch_waiter *waiter);

/* Releases the lock meanwhile. Returns FILCH_TIMED_OUT or FILCH_INTERRUPTED; but FILCH_OK if the waiter has been
 * notified, whatever else happened, so that no notification is lost. */
filch_status filch_waiter_sleep(filch_waiter *waiter, filch_lock *lock, filch_deadline deadline, bool is_interruptible);

/* Enters, sleeps once, and leaves. */
filch_status filch_wait_queue_wait(filch_wait_queue *queue, filch_lock *lock, filch_deadline deadline,
                                   bool is_interruptible);

/* ---- Notifying ---- */

/* A thread that has been notified, but is woken only after the unlock, since it will want the lock. It may be none. */
typedef struct filch_wakeup {
  _Atomic uint32_t *futex;
} filch_wakeup;

__attribute__((warn_unused_result)) filch_wakeup filch_wait_queue_notify(filch_wait_queue *queue);
__attribute__((warn_unused_result)) filch_wakeup filch_wait_queue_notify_all(filch_wait_queue *queue);

static inline void filch_wake(filch_wakeup wakeup) {
  if (wakeup.futex != NULL) filch_futex_wake(wakeup.futex, 1);
}

static inline void filch_unlock_and_wake(filch_lock *lock, filch_wakeup wakeup) {
  filch_lock_release(lock);
  filch_wake(wakeup);
}

#endif
