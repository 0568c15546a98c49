#include "runtime/scheduler/mail.h"

#include "runtime/scheduler/self.h"
#include "runtime/scheduler/sleep.h"
#include "runtime/scheduler/state.h"

void filch_mail_post(filch_member *worker, filch_help_request *request) {
  if (filch_help_request_is_posted(request) || !filch_request_list_add(&worker->mailbox, request)) return;
  if (worker != filch_self.member) filch_worker_wake(worker);
}

static uint32_t lodgers_of(const filch_member *worker) {
  return atomic_load_explicit(&worker->lodgers, memory_order_relaxed);
}

/* Under the lock, a worker that is still parked has not retired. */
static bool lodge_if_parked(filch_member *worker) {
  if (!atomic_load_explicit(&worker->is_parked, memory_order_relaxed)) return false;
  filch_lock_acquire(&worker->runtime->lock);
  const bool is_parked = atomic_load_explicit(&worker->is_parked, memory_order_relaxed);
  if (is_parked) atomic_fetch_add_explicit(&worker->lodgers, 1, memory_order_relaxed);
  filch_lock_release(&worker->runtime->lock);
  return is_parked;
}

/* The newest sleeper is woken first, so without this one worker would get all the lodgers that come singly. */
filch_member *filch_mail_lodge(filch_member *self) {
  const filch_runtime *const runtime = self->runtime;
  const uint32_t own_count = lodgers_of(self);
  filch_member *const other = runtime->workers[self->next_landlord++ % runtime->worker_places];
  if (lodgers_of(other) < own_count && lodge_if_parked(other)) return other;
  atomic_fetch_add_explicit(&self->lodgers, 1, memory_order_relaxed);
  return self;
}
