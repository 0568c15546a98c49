/* A condition variable for fibers and threads alike. All of it runs under the lock of the line. */
#ifndef FILCH_FIBER_WAITER_H
#define FILCH_FIBER_WAITER_H

#include "runtime/platform/lock.h"
#include "runtime/pool/fiber_hooks.h"

/* Releases the lock meanwhile. One that has been called gets FILCH_OK whatever else happened, so no call is lost. */
filch_status filch_line_wait(filch_line *line, filch_lock *lock, filch_deadline deadline, bool is_interruptible);

/* The same for a plain job, with no deadline. Its worker runs this carrier's fibers meanwhile. */
struct filch_carrier;
void filch_line_wait_serving(filch_line *line, filch_lock *lock, struct filch_carrier *carrier);

/* The waiter cannot leave while the lock is held, which keeps its pool alive. */
void filch_line_call_first(filch_line *line);
void filch_line_call_all(filch_line *line);

#endif
