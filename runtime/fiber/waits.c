/* Waiting for time to pass, and for a descriptor. */
#include <filch/fiber.h>

#include "runtime/fiber/fiber.h"

/* How often a fiber that runs on its waiter's stack looks for an interruption, while it waits for a descriptor. */
enum { INLINE_POLL_NS = 10000000 };

/* Waits on a private queue that nobody notifies, so only the deadline or an interruption ends the wait. */
filch_status filch_fiber_sleep(int64_t nanoseconds) {
  filch_wait_queue queue = {0};
  filch_lock lock = {0};
  filch_lock_acquire(&lock);
  const filch_status status = filch_wait_queue_wait(&queue, &lock, filch_deadline_after(nanoseconds), true);
  filch_lock_release(&lock);
  filch_be_fair();
  return status == FILCH_TIMED_OUT ? FILCH_OK : status;
}

static filch_status suspend_until_ready(filch_fiber *self, int descriptor, short events, filch_deadline deadline) {
  filch_reactor *const reactor = &self->set->reactor;
  if (deadline != 0) filch_be_fair(); /* First, so that the answer is fresh. */
  for (;;) {
    if (filch_fiber_is_interrupted(self)) return FILCH_INTERRUPTED;
    filch_status status = filch_poll_descriptor(descriptor, events, 0);
    if (status != FILCH_TIMED_OUT || filch_deadline_after(0) >= deadline) return status;
    if (filch_self.is_fiber_inline) { /* The reactor may still be standing by. */
      const filch_deadline next_look = filch_deadline_after(INLINE_POLL_NS);
      status = filch_poll_descriptor(descriptor, events, next_look < deadline ? next_look : deadline);
    } else {
      status = filch_descriptors_wait(&reactor->descriptors, &reactor->poller, descriptor, events, deadline);
    }
    if (status != FILCH_OK && status != FILCH_TIMED_OUT) return status;
  }
}

filch_status filch_fiber_wait_fd(int descriptor, short events, filch_deadline deadline) {
  filch_fiber *const self = filch_current_fiber();
  const bool was_working = filch_pause_work();
  const filch_status status = self != NULL ? suspend_until_ready(self, descriptor, events, deadline)
                                           : filch_poll_descriptor(descriptor, events, deadline);
  filch_resume_work(was_working);
  return status;
}
