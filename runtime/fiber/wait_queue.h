/* A condition variable for fibers and threads alike. All of it runs under the lock of the line. */
#ifndef FILCH_FIBER_WAIT_QUEUE_H
#define FILCH_FIBER_WAIT_QUEUE_H

#include "runtime/platform/lock.h"
#include "runtime/pool/fiber_hooks.h"

/* Releases the lock meanwhile. One that has been called gets FILCH_OK whatever else happened, so no call is lost. */
filch_status filch_wait_queue_wait(filch_wait_queue *queue, filch_lock *lock, filch_deadline deadline,
                                   bool is_interruptible);

/* The same for a plain job, with no deadline. Its worker runs this carrier's fibers meanwhile. */
struct filch_carrier;
void filch_wait_queue_wait_serving(filch_wait_queue *queue, filch_lock *lock, struct filch_carrier *carrier);

/* The waiter cannot leave while the lock is held, which keeps its pool alive. */
void filch_wait_queue_notify(filch_wait_queue *queue);
void filch_wait_queue_notify_all(filch_wait_queue *queue);

#endif
