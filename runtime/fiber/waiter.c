#include "runtime/fiber/waiter.h"

#include "runtime/fiber/state.h"
#include "runtime/platform/clock.h"

typedef struct filch_waiter {
  _Atomic uint32_t is_called; /* A futex, for a thread. It is set as the waiter is taken from the line. */
  filch_fiber *fiber;
  filch_carrier *carrier; /* If the thread runs its fibers meanwhile. */
  struct filch_waiter *previous, *next;
} filch_waiter;

static void leave(filch_line *line, const filch_waiter *waiter) {
  *(waiter->previous != NULL ? &waiter->previous->next : &line->first) = waiter->next;
  *(waiter->next != NULL ? &waiter->next->previous : &line->last) = waiter->previous;
}

static bool is_called(const filch_waiter *waiter) {
  return atomic_load_explicit(&waiter->is_called, memory_order_relaxed) != 0;
}

static filch_status doze(filch_waiter *self, filch_deadline deadline, bool is_interruptible) {
  while (!is_called(self)) {
    if (self->fiber != NULL && is_interruptible && filch_fiber_is_interrupted(self->fiber)) return FILCH_INTERRUPTED;
    if (deadline != FILCH_NO_DEADLINE && filch_clock_ns() >= deadline) return FILCH_TIMED_OUT;
    if (self->fiber != NULL) {
      filch_fiber_park(self->fiber, deadline);
    } else if (self->carrier != NULL) {
      filch_carrier_serve_and_rest(self->carrier);
    } else {
      (void)filch_futex_wait(&self->is_called, 0, deadline);
    }
  }
  return FILCH_OK;
}

static filch_status wait_in_line(filch_line *line, filch_lock *lock, filch_deadline deadline, bool is_interruptible,
                                 filch_carrier *carrier) {
  filch_waiter self = {.fiber = filch_current_fiber(), .carrier = carrier, .previous = line->last};
  *(line->last != NULL ? &line->last->next : &line->first) = &self;
  line->last = &self;
  filch_lock_release(lock);
  const bool was_working = filch_pause_work();
  const filch_status status = doze(&self, deadline, is_interruptible);
  filch_resume_work(was_working);
  filch_lock_acquire(lock);
  if (!is_called(&self)) leave(line, &self);
  return is_called(&self) ? FILCH_OK : status; /* NOLINT(clang-analyzer-core.StackAddressEscape): it has left. */
}

filch_status filch_line_wait(filch_line *line, filch_lock *lock, filch_deadline deadline, bool is_interruptible) {
  return wait_in_line(line, lock, deadline, is_interruptible, NULL);
}

void filch_line_wait_serving(filch_line *line, filch_lock *lock, filch_carrier *carrier) {
  (void)wait_in_line(line, lock, FILCH_NO_DEADLINE, false, carrier);
}

void filch_line_call_first(filch_line *line) {
  filch_waiter *const waiter = line->first;
  if (waiter == NULL) return;
  leave(line, waiter);
  atomic_store_explicit(&waiter->is_called, 1, memory_order_relaxed);
  if (waiter->fiber != NULL) {
    filch_fiber_notify(waiter->fiber);
  } else if (waiter->carrier != NULL) {
    filch_carrier_ring(waiter->carrier);
  } else {
    filch_futex_wake(&waiter->is_called, 1);
  }
}

void filch_line_call_all(filch_line *line) {
  while (line->first != NULL) filch_line_call_first(line);
}
