#include "runtime/pool/wait_queue.h"

#include "deque/assertion.h"
#include "deque/race_point.h"
#include "runtime/platform/clock.h"
#include "runtime/platform/thread_local.h"
#include "runtime/scheduler/observer.h"

_Atomic(const filch_fiber_hooks *) filch_installed_fiber_hooks;

/* The futex on which this thread blocks. A wake-up may come after its waiter has left, so it is not on the stack. */
static FILCH_THREAD_LOCAL _Atomic uint32_t own_wake_count;

/* Null if the fiber's thread has no waiter yet. */
static filch_waiter *listed_peer(const filch_wait_queue *queue, const filch_waiter *waiter) {
  for (filch_link *link = waiter->fiber_thread != NULL ? queue->listed.first : NULL; link != NULL; link = link->next) {
    filch_waiter *const other = FILCH_ELEMENT_OF(link, filch_waiter);
    if (other->fiber_thread == waiter->fiber_thread) return other;
  }
  return NULL;
}

bool filch_wait_queue_has_thread(const filch_wait_queue *queue) {
  for (filch_link *link = queue->listed.first; link != NULL; link = link->next) {
    if (FILCH_ELEMENT_OF(link, filch_waiter)->blocks_thread) return true;
  }
  return false;
}

static void list(filch_wait_queue *queue, filch_waiter *waiter) {
  waiter->is_listed = true;
  filch_list_append(&queue->listed, &waiter->link);
}

void filch_wait_queue_enter(filch_wait_queue *queue, filch_waiter *waiter) {
  *waiter = (filch_waiter){
      .fiber = filch_current_fiber(), .wake_count = &own_wake_count, .previous_peer = waiter, .next_peer = waiter};
  waiter->blocks_thread = filch_suspendable_fiber() == NULL;
  if (!waiter->blocks_thread) waiter->fiber_thread = filch_fibers()->thread_of(waiter->fiber);
  filch_waiter *const oldest = listed_peer(queue, waiter);
  if (oldest == NULL) {
    list(queue, waiter);
    return;
  }
  waiter->behind_in = queue;
  waiter->next_peer = oldest;
  waiter->previous_peer = oldest->previous_peer;
  oldest->previous_peer->next_peer = waiter;
  oldest->previous_peer = waiter;
}

void filch_wait_queue_leave(filch_wait_queue *queue, filch_waiter *waiter) {
  waiter->previous_peer->next_peer = waiter->next_peer;
  waiter->next_peer->previous_peer = waiter->previous_peer;
  if (!waiter->is_listed) return;
  filch_list_remove(&queue->listed, &waiter->link);
  if (waiter->next_peer != waiter) list(queue, waiter->next_peer);
}

/* The flag is written under the lock, which orders everything else. */
static bool is_notified(const filch_waiter *waiter) {
  return atomic_load_explicit(&waiter->is_notified, memory_order_relaxed);
}

/* Lists the waiter on its own. A notification that its thread's oldest waiter has not answered was meant for it too. */
static void step_forward(filch_waiter *waiter) {
  filch_wait_queue *const queue = waiter->behind_in;
  waiter->behind_in = NULL;
  if (waiter->is_listed) return;
  if (is_notified(listed_peer(queue, waiter))) atomic_store_explicit(&waiter->is_notified, true, memory_order_relaxed);
  filch_wait_queue_leave(queue, waiter);
  waiter->fiber_thread = NULL;
  waiter->previous_peer = waiter->next_peer = waiter;
  list(queue, waiter);
}

/* FILCH_PENDING if the waiter must step forward. */
static filch_status block(filch_waiter *self, filch_deadline deadline, bool is_interruptible) {
  filch_fiber *const fiber = self->fiber;
  for (;;) {
    /* Pairs with notify: the flag is seen below, or the futex sees a new count. */
    const uint32_t wake_count = atomic_load_explicit(self->wake_count, memory_order_acquire);
    if (is_notified(self)) return FILCH_OK;
    if (fiber != NULL && is_interruptible && filch_fibers()->is_interrupted(fiber)) return FILCH_INTERRUPTED;
    if (deadline != FILCH_NO_DEADLINE && filch_clock_ns() >= deadline) return FILCH_TIMED_OUT;
    if (self->behind_in != NULL && filch_fibers()->has_loan(fiber)) return FILCH_PENDING;
    FILCH_RACE_POINT("wait queue: about to block");
    if (fiber != NULL) {
      filch_fibers()->park(fiber, deadline, self->is_incidental);
    } else {
      (void)filch_futex_wait(self->wake_count, wake_count, deadline);
    }
  }
}

filch_status filch_waiter_sleep(filch_waiter *waiter, filch_lock *lock, filch_deadline deadline,
                                bool is_interruptible) {
  FILCH_ASSERT(waiter->fiber == filch_current_fiber());
  filch_status status = FILCH_PENDING;
  while (status == FILCH_PENDING) {
    filch_lock_release(lock);
    const bool was_working = filch_pause_work();
    status = block(waiter, deadline, is_interruptible);
    filch_resume_work(was_working);
    filch_lock_acquire(lock);
    if (status == FILCH_PENDING) step_forward(waiter);
  }
  if (!is_notified(waiter)) return status;
  atomic_store_explicit(&waiter->is_notified, false, memory_order_relaxed);
  return FILCH_OK;
}

filch_status filch_wait_queue_wait(filch_wait_queue *queue, filch_lock *lock, filch_deadline deadline,
                                   bool is_interruptible) {
  filch_waiter self;
  filch_wait_queue_enter(queue, &self);
  const filch_status status = filch_waiter_sleep(&self, lock, deadline, is_interruptible);
  filch_wait_queue_leave(queue, &self);
  return status;
}

/* Returns whether this notification makes the waiter run at once. The waiter cannot leave while the lock is held, which
 * keeps a fiber's pool alive. */
static bool notify(filch_waiter *waiter, filch_wakeup *wakeup) {
  if (is_notified(waiter)) return false;
  atomic_store_explicit(&waiter->is_notified, true, memory_order_relaxed);
  if (waiter->fiber != NULL) return filch_fibers()->unpark(waiter->fiber);
  filch_wake(*wakeup);
  atomic_fetch_add_explicit(waiter->wake_count, 1, memory_order_release); /* Pairs with block. */
  wakeup->futex = waiter->wake_count;
  return true;
}

filch_wakeup filch_wait_queue_notify(filch_wait_queue *queue) {
  filch_wakeup wakeup = {0};
  for (filch_link *link = queue->listed.first; link != NULL; link = link->next) {
    if (notify(FILCH_ELEMENT_OF(link, filch_waiter), &wakeup)) break;
  }
  return wakeup;
}

filch_wakeup filch_wait_queue_notify_all(filch_wait_queue *queue) {
  filch_wakeup wakeup = {0};
  for (filch_link *link = queue->listed.first; link != NULL; link = link->next) {
    filch_waiter *const oldest = FILCH_ELEMENT_OF(link, filch_waiter);
    filch_waiter *waiter = oldest;
    do {
      (void)notify(waiter, &wakeup);
      waiter = waiter->next_peer;
    } while (waiter != oldest);
  }
  return wakeup;
}
