#include "runtime/fiber/helping.h"

#include "runtime/fiber/assignment.h"
#include "runtime/fiber/carrier.h"
#include "runtime/fiber/fiber.h"
#include "runtime/fiber/future_waits.h"
#include "runtime/fiber/hosting.h"
#include "runtime/fiber/job_stack.h"
#include "runtime/pool/future.h"
#include "runtime/scheduler/self.h"

/* The pool's fiber on whose stack this plain job or task is running, or null. */
static filch_fiber *fiber_beneath(const filch_pool *pool) {
  filch_runner *outermost = filch_self.stands_for != NULL ? filch_self.runner : NULL;
  while (outermost != NULL && outermost->outer != NULL) outermost = outermost->outer;
  return outermost != NULL && outermost->pool == pool ? (filch_fiber *)outermost : NULL;
}

typedef struct helper {
  filch_fiber_set *set;
  filch_future *future;
  filch_fiber *holder;      /* The fiber beneath, the host, or null. */
  filch_pool_worker *place; /* Null if a submitter is running this job. */
  filch_loan loan;
  bool is_reserved; /* Only the fibers that it depends on may use its place. */
} helper;

/* Whether the code is amid parallel work. Unrelated fibers must leave its scratch memory alone, and one of them may be
 * its spawner, whose sync would keep the place for ever. */
static bool is_amid_parallel_work(const filch_pool_worker *worker) {
  return filch_is_in_task() || filch_attached_member() != worker->member ||
         filch_deque_size(&worker->member->deque) > 0;
}

static bool is_on_fiber(const helper *self) { return self->holder != NULL && self->holder != &self->set->host; }

static void lend(helper *self) {
  if (self->place != NULL) self->loan = filch_place_lend(self->place, self->is_reserved);
}

/* Under the set's lock, which it releases. Other helpers of the chain then offer their places instead. */
static void unlock_and_reclaim(const helper *self) {
  filch_fiber_set *const set = self->set;
  filch_fiber *const first = self->future->fiber;
  filch_offer_to_chain(set, self->future, FILCH_NO_LOAN);
  if (first != NULL)
    filch_wake(filch_wait_queue_notify_all(&filch_end_of_chain(first, &(filch_future *){NULL})->helpers));
  filch_lock_release(&set->lock);
  if (self->place != NULL) filch_place_reclaim(self->place, self->loan);
  if (filch_loan_depth(self->loan) <= 1) return;
  /* A carrier that came for the older loan meanwhile has withdrawn its claim. */
  filch_lock_acquire(&set->lock);
  for (filch_link *link = set->all_carriers.first; link != NULL; link = link->next) {
    filch_loan_set_claim(set->pool, self->loan, &FILCH_ELEMENT_OF(link, filch_carrier)->borrower, true);
  }
  filch_lock_release(&set->lock);
}

/* Under the set's lock, which it releases meanwhile. False in the child, if the job forked. */
static bool start_or_run(helper *self, filch_runner *runner) {
  filch_fiber *const fiber = filch_fiber_of(&runner->entry);
  if (fiber != NULL) {
    filch_lock_release(&self->set->lock);
    filch_assign_out_of_turn(fiber, runner, self->holder != NULL ? self->holder->carrier : NULL);
  } else {
    unlock_and_reclaim(self);
    if (is_on_fiber(self)) {
      filch_run_on_job_stack(self->holder, runner);
    } else {
      filch_runner_run_inline(runner);
    }
    if (filch_pool_is_inherited(self->set->pool)) return false;
    lend(self);
  }
  filch_lock_acquire(&self->set->lock);
  return true;
}

/* Under the set's lock. Takes a ready fiber of the holder's carrier on which the holder depends, if there is one.
 *
 * If the chain ends on a carrier that is held too, it also depends on that holder's chain. When that leads back here,
 * the two would wait for each other. Either of them may be the one that can go on, so after a change in its own chain
 * a holder wakes those that it passes. */
static filch_fiber *take_needed_fiber(const helper *self, bool has_changed) {
  filch_carrier *const own = self->holder->carrier;
  const filch_fiber *passed = self->holder;
  filch_fiber *fiber = self->future->fiber;
  for (size_t left = self->set->live; fiber != NULL && left > 0; left--) {
    const filch_carrier *const carrier = filch_published_carrier(fiber);
    if (carrier == own && filch_carrier_take_if_ready(own, fiber)) return fiber;
    fiber = fiber->awaited != NULL ? fiber->awaited->fiber : NULL;
    if (fiber != NULL || carrier == NULL || carrier == own) continue;
    filch_fiber *const other = filch_carrier_holder(carrier);
    if (other == NULL || other == passed) break;
    if (has_changed) (void)filch_fiber_unpark(other);
    passed = other;
    fiber = other->held_for->fiber;
  }
  return NULL;
}

/* Under the set's lock, which it releases meanwhile. Runs a fiber that the holder needs, or else sleeps until the chain
 * changes or the holder is unparked. Returns whether the chain may have changed. */
static bool run_or_block(const helper *self, filch_fiber *last, bool has_changed) {
  filch_fiber *const needed =
      self->is_reserved ? take_needed_fiber(self, has_changed) : filch_carrier_take_any(self->holder->carrier);
  filch_waiter waiter;
  filch_wait_queue_enter(&last->helpers, &waiter);
  waiter.fiber = self->holder;
  filch_lock_release(&self->set->lock);
  if (needed != NULL) {
    filch_place_occupy(self->place);
    if (is_on_fiber(self)) {
      filch_fiber_run_nested(self->holder, needed);
    } else {
      filch_host_run(needed);
    }
    if (filch_pool_is_inherited(self->set->pool)) return false;
    filch_place_vacate(self->place);
  } else {
    filch_fiber_park_blocking(self->holder);
  }
  filch_lock_acquire(&self->set->lock);
  filch_wait_queue_leave(&last->helpers, &waiter);
  return needed != NULL || atomic_load_explicit(&waiter.is_notified, memory_order_relaxed);
}

/* Only a group's task is, and only in its fiber's first such wait. filch_future_wait() then reports it. */
static bool is_interrupted(const helper *self) {
  return is_on_fiber(self) && filch_current_fiber() != NULL && !self->holder->was_interrupted_at_future &&
         filch_fiber_is_interrupted(self->holder);
}

/* Under the set's lock, which it releases meanwhile. False in the child of a fork. */
static bool follow_chain(helper *self) {
  for (bool has_changed = true; self->future->fiber != NULL && !is_interrupted(self);) {
    filch_future *last_future = self->future;
    filch_fiber *const last = filch_end_of_chain(self->future->fiber, &last_future);
    if (self->place != NULL) filch_offer_to_chain(self->set, self->future, self->loan);
    filch_runner runner;
    if (filch_future_take_job(last_future, FILCH_OK, &runner)) {
      has_changed = true;
      if (!start_or_run(self, &runner)) return false;
    } else if (self->holder != NULL) {
      has_changed = run_or_block(self, last, has_changed);
      if (filch_pool_is_inherited(self->set->pool)) return false;
    } else {
      (void)filch_wait_queue_wait(&last->helpers, &self->set->lock, FILCH_NO_DEADLINE, false);
    }
  }
  return true;
}

/* Holds nest, when the holder runs a job or a fiber that waits in the same way. */
static bool hold_and_follow_chain(helper *self) {
  filch_fiber *const holder = self->holder;
  filch_fiber *const outer_holder = filch_carrier_holder(holder->carrier);
  filch_future *const outer_future = holder->held_for;
  holder->held_for = self->future;
  atomic_store_explicit(&holder->carrier->holder, holder, memory_order_seq_cst); /* Precedes the looks at the inbox. */
  if (!follow_chain(self)) return false;
  holder->held_for = outer_future;
  atomic_store_explicit(&holder->carrier->holder, outer_holder, memory_order_seq_cst);
  return true;
}

/* What a job has started is no child of its tasks. But its tasks are not told apart. */
static bool is_own_child(const filch_fiber *fiber) {
  if (filch_is_in_task() && !fiber->is_from_task) return false;
  for (const filch_runner *runner = filch_self.runner; runner != NULL; runner = runner->outer) {
    if (runner->pool == fiber->set->pool && runner->starter_id == fiber->starter_id) return fiber->starter_id != 0;
  }
  return false;
}

/* For code that holds the carrier's thread. In a pool of several workers a plain job is never refused, since it is
 * only chance that has put it on a carrier. */
static bool must_refuse(const filch_carrier *own, const filch_future *future) {
  if (!own->borrower.is_hosted && !filch_is_in_task()) return false;
  filch_lock_acquire(&own->set->lock);
  const filch_fiber *const fiber = future->fiber;
  const bool is_refused =
      fiber != NULL && filch_published_carrier(fiber) == own && fiber->has_begun && !is_own_child(fiber);
  filch_lock_release(&own->set->lock);
  return is_refused;
}

bool filch_fiber_help(filch_future *future) {
  filch_fiber_set *const set = filch_fiber_set_of(future->pool);
  filch_fiber *const beneath = fiber_beneath(future->pool);
  filch_pool_worker *const worker = filch_own_worker(future->pool);
  const bool is_host = worker != NULL && set->carriers[0]->borrower.is_hosted;
  const bool is_reserved = worker == NULL || is_amid_parallel_work(worker);
  if (beneath != NULL && must_refuse(beneath->carrier, future)) return false;
  if (is_host && is_reserved && must_refuse(set->carriers[0], future)) return false;
  const bool was_working = filch_pause_work();
  helper self = {.set = set,
                 .future = future,
                 .holder = is_host ? filch_host_begin_hold(set) : beneath,
                 .place = beneath != NULL ? beneath->carrier->place : worker,
                 .is_reserved = is_reserved};
  lend(&self);
  filch_lock_acquire(&set->lock);
  if (!(self.holder != NULL ? hold_and_follow_chain(&self) : follow_chain(&self))) return true;
  unlock_and_reclaim(&self);
  if (is_host) filch_host_end_hold(set);
  filch_resume_work(was_working);
  return true;
}
