#include "runtime/fiber/future_waits.h"

#include "runtime/fiber/assignment.h"
#include "runtime/fiber/carrier.h"
#include "runtime/fiber/fiber_cache.h"
#include "runtime/pool/future.h"
#include "runtime/scheduler/self.h"

/* Under the set's lock. The last fiber of the chain that starts with this one, which is where helpers wait. `*future`
 * becomes the chain's last future, if the chain has any. The count stops a cycle of waits. */
static filch_fiber *end_of_chain(filch_fiber *fiber, filch_future **future) {
  for (size_t left = fiber->set->live; fiber->awaited != NULL && left > 0; left--) {
    *future = fiber->awaited;
    if ((*future)->fiber == NULL) break;
    fiber = (*future)->fiber;
  }
  return fiber;
}

/* Under the set's lock. Offers the place, or null, to each fiber of the chain that starts at this future. Not only the
 * last may need it, since any of them can be interrupted. */
static void offer_to_chain(const filch_fiber_set *set, const filch_future *future, filch_pool_worker *place) {
  for (size_t left = set->live; future != NULL && future->fiber != NULL && left > 0; left--) {
    filch_carrier_offer_place(future->fiber, place);
    future = future->fiber->awaited;
  }
}

/* The chains through this fiber get a new end, so their helpers must look again, and renew their offers. */
static void set_awaited(filch_fiber *self, filch_future *future) {
  filch_lock_acquire(&self->set->lock);
  filch_fiber *const last = end_of_chain(self, &(filch_future *){NULL});
  offer_to_chain(self->set, self->awaited, NULL);
  self->awaited = future;
  filch_unlock_and_wake(&self->set->lock, filch_wait_queue_notify_all(&last->helpers));
}

static filch_status sleep_in_chain(filch_fiber *self, filch_future *future, bool is_interruptible) {
  set_awaited(self, future);
  const filch_status status = filch_future_sleep(future, FILCH_NO_DEADLINE, is_interruptible);
  set_awaited(self, NULL);
  return status;
}

filch_status filch_fiber_await(filch_fiber *self, filch_future *future, filch_deadline deadline) {
  const bool is_interruptible = !self->was_interrupted_at_future;
  const filch_status status = deadline == FILCH_NO_DEADLINE && future->pool == self->set->pool
                                  ? sleep_in_chain(self, future, is_interruptible)
                                  : filch_future_sleep(future, deadline, is_interruptible);
  self->was_interrupted_at_future |= status == FILCH_INTERRUPTED;
  return status;
}

void filch_fiber_end(filch_fiber *fiber, filch_future *future) {
  filch_fiber_set *const set = fiber->set;
  fiber->has_returned = true;
  filch_lock_acquire(&set->lock);
  filch_carrier_offer_place(fiber, NULL);
  filch_lock_acquire(&future->lock);
  future->fiber = NULL;
  filch_lock_release(&future->lock);
  const filch_wakeup starter = filch_fiber_cache_uncount(set);
  filch_unlock_and_wake(&set->lock, filch_wait_queue_notify_all(&fiber->helpers));
  filch_wake(starter);
  if (!fiber->has_begun) filch_fiber_cache_return(fiber); /* Otherwise it is still on its stack. */
}

/* ---- Helping ---- */

/* The pool's fiber on whose stack this plain job or task is running, or null. */
static filch_fiber *fiber_beneath(const filch_pool *pool) {
  filch_runner *outermost = filch_self.stands_for != NULL ? filch_self.runner : NULL;
  while (outermost != NULL && outermost->outer != NULL) outermost = outermost->outer;
  return outermost != NULL && outermost->pool == pool ? (filch_fiber *)outermost : NULL;
}

/* Such code holds a carrier, which the awaited work may need. So it suspends the fiber that it is running on, although
 * its other waits block. A fiber's first such wait can be interrupted, and filch_future_wait() then reports that. */
static void await_on_fiber(filch_fiber *fiber, filch_future *future) {
  const bool is_interruptible = filch_current_fiber() != NULL && !fiber->was_interrupted_at_future;
  const filch_locals own = filch_self;
  filch_self.fiber = fiber;
  filch_self.is_stolen = false;
  filch_self.group = (filch_group_locals){0};
  (void)sleep_in_chain(fiber, future, is_interruptible);
  filch_self.fiber = own.fiber;
  filch_self.is_stolen = own.is_stolen;
  filch_self.group = own.group;
  fiber->has_suspended_under_job = true;
}

void filch_fiber_await_running_job(filch_future *future) {
  filch_fiber *const beneath = fiber_beneath(future->pool);
  if (beneath != NULL && beneath->has_suspended_under_job) await_on_fiber(beneath, future);
}

/* Whether the job is amid parallel work, whose scratch memory unrelated fibers must leave alone. */
static bool must_reserve(const filch_pool_worker *worker) {
  return filch_is_in_group_task() || filch_attached_member() != worker->member ||
         filch_deque_size(&worker->member->deque) > 0;
}

void filch_fiber_help(filch_future *future) {
  filch_pool *const pool = future->pool;
  filch_fiber *const beneath = fiber_beneath(pool);
  if (beneath != NULL) {
    await_on_fiber(beneath, future);
    return;
  }

  const bool was_working = filch_pause_work();
  filch_fiber_set *const set = filch_fiber_set_of(pool);
  filch_pool_worker *const worker = filch_own_worker(pool); /* Null if a submitter is running this job. */
  if (worker != NULL) filch_place_lend(worker, must_reserve(worker));
  filch_lock_acquire(&set->lock);
  while (future->fiber != NULL) {
    filch_future *last_future = future;
    filch_fiber *const last = end_of_chain(future->fiber, &last_future);
    if (worker != NULL) offer_to_chain(set, future, worker);
    filch_runner runner;
    if (!filch_future_take_job(last_future, FILCH_OK, &runner)) {
      (void)filch_wait_queue_wait(&last->helpers, &set->lock, FILCH_NO_DEADLINE, false);
      continue;
    }
    if (filch_fiber_of(&runner.entry) != NULL) {
      filch_lock_release(&set->lock);
      filch_assign_out_of_turn(filch_fiber_of(&runner.entry), &runner);
    } else {
      offer_to_chain(set, future, NULL); /* The job needs the place. Other helpers may offer theirs. */
      filch_unlock_and_wake(&set->lock, filch_wait_queue_notify_all(&last->helpers));
      if (worker != NULL) filch_place_reclaim(worker);
      filch_runner_run_inline(&runner);
      if (filch_pool_is_inherited(pool)) return;
      if (worker != NULL) filch_place_lend(worker, must_reserve(worker));
    }
    filch_lock_acquire(&set->lock);
  }
  filch_lock_release(&set->lock);
  if (worker != NULL) filch_place_reclaim(worker);
  filch_resume_work(was_working);
}
