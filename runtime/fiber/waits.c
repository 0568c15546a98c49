/* Waiting for time to pass, and for a descriptor. */
#include <filch/fiber.h>

#include "runtime/fiber/state.h"
#include "runtime/fiber/wait_queue.h"

/* In a line of its own, nobody calls it. */
filch_status filch_fiber_sleep(int64_t nanoseconds) {
  filch_wait_queue queue = {0};
  filch_lock lock = {0};
  filch_lock_acquire(&lock);
  const filch_status status = filch_wait_queue_wait(&queue, &lock, filch_deadline_after(nanoseconds), true);
  filch_lock_release(&lock);
  return status == FILCH_TIMED_OUT ? FILCH_OK : status;
}

static filch_status park_until_ready(filch_fiber *self, int descriptor, short events, filch_deadline deadline) {
  const filch_poller *const poller = &self->set->reactor.poller;
  for (;;) {
    if (filch_fiber_is_interrupted(self)) return FILCH_INTERRUPTED;
    filch_status status = filch_poll_descriptor(descriptor, events, 0);
    if (status != FILCH_TIMED_OUT || filch_deadline_after(0) >= deadline) return status;
    int watch = -1;
    status = filch_poller_watch(poller, descriptor, events, self, &watch);
    if (status != FILCH_OK) return status;
    filch_fiber_park(self, deadline);
    filch_poller_unwatch(poller, descriptor, watch);
  }
}

filch_status filch_fiber_wait_fd(int descriptor, short events, filch_deadline deadline) {
  filch_fiber *const self = filch_current_fiber();
  const bool was_working = filch_pause_work();
  const filch_status status = self != NULL ? park_until_ready(self, descriptor, events, deadline)
                                           : filch_poll_descriptor(descriptor, events, deadline);
  filch_resume_work(was_working);
  return status;
}
