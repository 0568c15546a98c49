#include "runtime/fiber/wait_queue.h"

#include "runtime/fiber/state.h"
#include "runtime/platform/clock.h"

typedef struct filch_waiter {
  _Atomic uint32_t is_notified; /* A futex, for a thread. It is set as the waiter is taken from the line. */
  filch_fiber *fiber;
  filch_carrier *carrier; /* If the thread runs its fibers meanwhile. */
  struct filch_waiter *previous, *next;
} filch_waiter;

static void leave(filch_wait_queue *queue, const filch_waiter *waiter) {
  *(waiter->previous != NULL ? &waiter->previous->next : &queue->first) = waiter->next;
  *(waiter->next != NULL ? &waiter->next->previous : &queue->last) = waiter->previous;
}

static bool is_notified(const filch_waiter *waiter) {
  return atomic_load_explicit(&waiter->is_notified, memory_order_relaxed) != 0;
}

static filch_status block(filch_waiter *self, filch_deadline deadline, bool is_interruptible) {
  while (!is_notified(self)) {
    if (self->fiber != NULL && is_interruptible && filch_fiber_is_interrupted(self->fiber)) return FILCH_INTERRUPTED;
    if (deadline != FILCH_NO_DEADLINE && filch_clock_ns() >= deadline) return FILCH_TIMED_OUT;
    if (self->fiber != NULL) {
      filch_fiber_park(self->fiber, deadline);
    } else if (self->carrier != NULL) {
      filch_carrier_serve_and_rest(self->carrier);
    } else {
      (void)filch_futex_wait(&self->is_notified, 0, deadline);
    }
  }
  return FILCH_OK;
}

static filch_status wait_in_queue(filch_wait_queue *queue, filch_lock *lock, filch_deadline deadline,
                                  bool is_interruptible, filch_carrier *carrier) {
  filch_waiter self = {.fiber = filch_current_fiber(), .carrier = carrier, .previous = queue->last};
  *(queue->last != NULL ? &queue->last->next : &queue->first) = &self;
  queue->last = &self;
  filch_lock_release(lock);
  const bool was_working = filch_pause_work();
  const filch_status status = block(&self, deadline, is_interruptible);
  filch_resume_work(was_working);
  filch_lock_acquire(lock);
  if (!is_notified(&self)) leave(queue, &self);
  return is_notified(&self) ? FILCH_OK : status; /* NOLINT(clang-analyzer-core.StackAddressEscape): it has left. */
}

filch_status filch_wait_queue_wait(filch_wait_queue *queue, filch_lock *lock, filch_deadline deadline,
                                   bool is_interruptible) {
  return wait_in_queue(queue, lock, deadline, is_interruptible, NULL);
}

void filch_wait_queue_wait_serving(filch_wait_queue *queue, filch_lock *lock, filch_carrier *carrier) {
  (void)wait_in_queue(queue, lock, FILCH_NO_DEADLINE, false, carrier);
}

void filch_wait_queue_notify(filch_wait_queue *queue) {
  filch_waiter *const waiter = queue->first;
  if (waiter == NULL) return;
  leave(queue, waiter);
  atomic_store_explicit(&waiter->is_notified, 1, memory_order_relaxed);
  if (waiter->fiber != NULL) {
    filch_fiber_notify(waiter->fiber);
  } else if (waiter->carrier != NULL) {
    filch_carrier_wake(waiter->carrier);
  } else {
    filch_futex_wake(&waiter->is_notified, 1);
  }
}

void filch_wait_queue_notify_all(filch_wait_queue *queue) {
  while (queue->first != NULL) filch_wait_queue_notify(queue);
}
