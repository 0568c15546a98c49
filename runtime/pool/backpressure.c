#include "runtime/pool/backpressure.h"

#include "deque/race_point.h"
#include "runtime/platform/clock.h"
#include "runtime/platform/futex.h"

/* A wake-up costs as much as hundreds of tiny jobs, so a submitter holds out for many slots; but not for long. */
enum {
  LOOK_INTERVAL_NS = 2000, /* It first spins, for as long as each such interval frees a slot... */
  MOST_LOOKS = 10,
  ENOUGH_SLOTS = 128,   /* ...until it has this many, or half the queue. */
  PATIENCE_NS = 1000000 /* Then it sleeps until half the queue is free. After this long, one slot will do. */
};

/* On its thread's stack. Under the head lock. */
typedef struct filch_blocked {
  _Atomic uint32_t is_notified; /* A futex. */
  struct filch_blocked *previous, *next;
} filch_blocked;

static bool spin_for_room(const filch_pool *pool) {
  const size_t half = (pool->config.queue_capacity + 1) / 2;
  const uint64_t start = filch_queue_removed(&pool->queue);
  uint64_t freed = 0;
  for (uint32_t look = 0; look < MOST_LOOKS; look++) {
    for (const int64_t end_ns = filch_clock_ns() + LOOK_INTERVAL_NS; filch_clock_ns() < end_ns;) filch_cpu_relax();
    const uint64_t freed_before = freed;
    freed = filch_queue_removed(&pool->queue) - start;
    if (freed >= half || freed >= ENOUGH_SLOTS) return true;
    if (freed == freed_before) break;
  }
  return false;
}

_Atomic uint32_t *filch_notify_submitter(filch_pool *pool) {
  pool->notify_at = FILCH_NOBODY_TO_NOTIFY;
  if (pool->first_blocked == NULL) return NULL;
  atomic_store_explicit(&pool->first_blocked->is_notified, 1, memory_order_relaxed);
  return &pool->first_blocked->is_notified;
}

static void enter_queue(filch_pool *pool, filch_blocked *self) {
  filch_lock_acquire(&pool->queue.head_lock);
  self->previous = pool->last_blocked;
  *(self->previous != NULL ? &self->previous->next : &pool->first_blocked) = self;
  pool->last_blocked = self;
  pool->blocked++;
  filch_lock_release(&pool->queue.head_lock);
}

/* The first to leave calls the next, which is also how a shutdown reaches them all. */
static void leave_queue(filch_pool *pool, const filch_blocked *self) {
  filch_lock_acquire(&pool->queue.head_lock);
  *(self->previous != NULL ? &self->previous->next : &pool->first_blocked) = self->next;
  *(self->next != NULL ? &self->next->previous : &pool->last_blocked) = self->previous;
  pool->blocked--;
  _Atomic uint32_t *const successor = self->previous == NULL ? filch_notify_submitter(pool) : NULL;
  filch_lock_release(&pool->queue.head_lock);
  if (successor != NULL) filch_futex_wake(successor, 1);
}

/* Returns whether it is worth an attempt: a signal gives no turn to one that is not first. */
static bool block(filch_pool *pool, filch_blocked *self, filch_deadline deadline, bool *is_patient) {
  const size_t capacity = pool->config.queue_capacity;
  const uint64_t wanted_length = *is_patient ? capacity / 2 : capacity - 1;
  filch_lock_acquire(&pool->queue.head_lock);
  const bool is_first = self->previous == NULL;
  const uint64_t length = filch_queue_length(&pool->queue);
  const bool is_due = pool->is_shut_down || (is_first && length <= wanted_length) ||
                      atomic_exchange_explicit(&self->is_notified, 0, memory_order_relaxed) != 0;
  if (is_first && !is_due) pool->notify_at = filch_queue_removed(&pool->queue) + (length - wanted_length);
  filch_lock_release(&pool->queue.head_lock);
  if (is_due) return true;

  if (is_first && *is_patient) {
    *is_patient = false;
    const filch_deadline patience_end = filch_deadline_after(PATIENCE_NS);
    if (patience_end < deadline) deadline = patience_end;
  }
  FILCH_RACE_POINT("pool: about to block for room");
  const bool has_time = filch_futex_wait(&self->is_notified, 0, deadline);
  return !has_time || atomic_exchange_explicit(&self->is_notified, 0, memory_order_relaxed) != 0;
}

filch_status filch_wait_for_room(filch_pool *pool, filch_deadline deadline, filch_status (*attempt)(void *context),
                                 void *context) {
  if (filch_clock_ns() >= deadline) return FILCH_TIMED_OUT;
  filch_status status = spin_for_room(pool) ? attempt(context) : FILCH_PENDING;
  if (status != FILCH_PENDING) return status;
  filch_blocked self = {0};
  enter_queue(pool, &self);
  for (bool is_patient = true; status == FILCH_PENDING;) {
    if (block(pool, &self, deadline, &is_patient)) status = attempt(context);
    if (status == FILCH_PENDING && filch_clock_ns() >= deadline) status = FILCH_TIMED_OUT;
  }
  leave_queue(pool, &self);
  return status;
}
