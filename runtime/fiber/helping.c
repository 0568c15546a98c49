#include "runtime/fiber/helping.h"

#include "deque/race_point.h"
#include "runtime/fiber/assignment.h"
#include "runtime/fiber/carrier.h"
#include "runtime/fiber/fiber.h"
#include "runtime/fiber/fiber_cache.h"
#include "runtime/fiber/future_waits.h"
#include "runtime/fiber/hosting.h"
#include "runtime/fiber/job_stack.h"
#include "runtime/fiber/stalls.h"
#include "runtime/fiber/stolen_waits.h"
#include "runtime/pool/future.h"
#include "runtime/pool/place_waits.h"
#include "runtime/pool/workers.h"
#include "runtime/scheduler/self.h"

/* The pool's fiber on whose stack this plain job or task is running, or null. */
static filch_fiber *fiber_beneath(const filch_pool *pool) {
  filch_runner *const outermost = filch_self.stands_for != NULL ? filch_outermost_runner() : NULL;
  return outermost != NULL && outermost->pool == pool ? (filch_fiber *)outermost : NULL;
}

typedef struct helper {
  filch_fiber_set *set;
  filch_future *future;
  filch_fiber *holder; /* The fiber whose stack this runs on; the host, in a pool of one place (hosting.h); or null. */
  filch_pool_worker *place;
  filch_loan loan;
  bool is_reserved;       /* Only the fibers that it depends on may use its place. */
  bool is_task;           /* It is stolen work, or needs its scratch memory. See stalls.h. */
  bool may_share;         /* Its loan may become the common one. See stolen_waits.h. */
  filch_deadline wake_at; /* Set while it puts off sharing its place, or leaves a job to other workers. */
  filch_stall_watch stall_watch;
  filch_stolen_wait stolen_wait;
} helper;

/* Unrelated fibers must leave such code's scratch memory alone. */
static bool is_amid_parallel_work(const filch_pool_worker *worker) {
  return filch_is_in_group_task() || filch_attached_member() != worker->member ||
         filch_deque_size(&worker->member->deque) > 0;
}

static bool is_on_fiber(const helper *self) { return self->holder != NULL && self->holder != &self->set->host; }

static void lend(helper *self) { self->loan = filch_place_lend(self->place, self->is_reserved); }

/* Under the set's lock, which it releases. Other helpers of the chain then offer their places instead. */
static void unlock_and_reclaim(helper *self) {
  filch_fiber_set *const set = self->set;
  filch_stolen_wait_share(set, &self->stolen_wait, FILCH_NO_LOAN);
  filch_fiber *const first = self->future->fiber;
  filch_offer_to_chain(set, self->future, FILCH_NO_LOAN);
  if (first != NULL)
    filch_wake(filch_wait_queue_notify_all(&filch_end_of_chain(first, &(filch_future *){NULL})->helpers));
  filch_lock_release(&set->lock);
  filch_place_reclaim(self->place, self->loan);
  if (filch_loan_depth(self->loan) <= 1) return;
  /* The place's previous loan counts again. Carriers may have dropped their claims while this one hid it. */
  filch_lock_acquire(&set->lock);
  filch_carriers_claim(set, self->loan);
  filch_lock_release(&set->lock);
}

/* Under the set's lock, which it releases meanwhile. False in the child, if the job forked. */
static bool start_or_run(helper *self, filch_runner *runner) {
  filch_fiber *const fiber = filch_fiber_of(&runner->entry);
  const bool saturates = fiber == NULL && self->stall_watch.is_saturated;
  self->set->saturation_jobs += saturates;
  if (fiber != NULL) {
    filch_lock_release(&self->set->lock);
    filch_assign_out_of_turn(fiber, runner, self->holder != NULL ? self->holder->carrier : NULL);
  } else {
    self->stall_watch = (filch_stall_watch){0};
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
  self->set->saturation_jobs -= saturates;
  return true;
}

/* Under the set's lock, which it releases meanwhile. Runs a ready fiber: one that the holder needs if the place is
 * reserved, and otherwise any. If there is none, sleeps until the chain changes, the holder is unparked or `wake_at`
 * comes. Returns whether the chain may have changed. */
static bool run_or_block(const helper *self, filch_fiber *last, bool has_changed) {
  filch_fiber *const needed = self->is_reserved ? filch_take_needed_fiber(self->holder, has_changed)
                                                : filch_carrier_take_any(self->holder->carrier);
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
    filch_fiber_park_blocking(self->holder, self->wake_at);
  }
  filch_lock_acquire(&self->set->lock);
  filch_wait_queue_leave(&last->helpers, &waiter);
  return needed != NULL || atomic_load_explicit(&waiter.is_notified, memory_order_relaxed);
}

/* Under the set's lock. The helper shares its place if the chain's last fiber may need any other (stolen_waits.h). The
 * delay counts from the worker's last search or new turn, so that a series of short waits in one task adds up. */
static void share_when_due(helper *self, const filch_fiber *last) {
  /* Pairs with filch_fiber_note_channel_wait(): it sees the loan, or this sees the flag. */
  if (!self->may_share || !atomic_load_explicit(&last->has_waited_at_channel, memory_order_seq_cst)) return;
  const int64_t searched_ns = self->place->member->busy_since_ns;
  const int64_t turn_ns = self->place->turn_end_ns - FILCH_TURN_NS;
  const filch_deadline due = (searched_ns > turn_ns ? searched_ns : turn_ns) + FILCH_LAST_RESORT_NS;
  self->set->has_shared |= filch_deadline_after(0) >= due;
  if (self->set->has_shared) {
    filch_stolen_wait_share(self->set, &self->stolen_wait, self->loan);
  } else {
    self->wake_at = due;
  }
}

/* Under the set's lock. The helper leaves a plain job to a free worker, and until the pool stalls, to busy ones too
 * (stalls.h). A place without a thread does not stop the watch, since it may never get one. */
static bool leaves_to_other_worker(helper *self, const filch_future *future) {
  filch_pool *const pool = self->set->pool;
  const bool is_job = future->fiber == NULL;
  uint64_t progress = 0;
  const bool is_job_queued = is_job && filch_future_is_queued(future, &progress);
  bool has_stalled = false;
  if (is_job_queued && !filch_places_has_idle(pool, false)) {
    has_stalled = filch_watch_for_stall(self->set, &self->stall_watch, progress, self->is_task);
  } else {
    self->stall_watch = (filch_stall_watch){0};
  }
  if (!is_job_queued) return is_job;
  if (!filch_places_has_idle(pool, !filch_is_set(&pool->places.has_start_failed))) {
    if (has_stalled) return false;
    FILCH_RACE_POINT("helper: left a job to busy workers");
  }
  self->wake_at = filch_stall_watch_next_look(self->set, &self->stall_watch);
  return true;
}

/* Under the set's lock. Takes the chain's last job; or if the place is shared, a fiber that the steal overtook. */
static bool take_queued(helper *self, filch_future *last_future, filch_runner *runner) {
  if (!leaves_to_other_worker(self, last_future) && filch_future_take_job(last_future, FILCH_OK, runner)) return true;
  return filch_self.is_stolen && self->stolen_wait.shared_loan != FILCH_NO_LOAN &&
         filch_take_early_fiber(self->set->pool, self->place->member->took_work_at_ns, runner);
}

/* Only a group's task on a fiber can be interrupted here, and only once for each fiber. filch_future_wait() then
 * reports it. */
static bool is_interrupted(const helper *self) {
  const filch_fiber *const fiber = filch_current_fiber();
  return fiber != NULL && fiber == self->holder && !fiber->was_interrupted_at_future &&
         filch_fiber_is_interrupted(fiber);
}

/* Under the set's lock, which it releases meanwhile. False in the child of a fork. */
static bool follow_chain(helper *self) {
  for (bool has_changed = true; self->future->fiber != NULL && !is_interrupted(self);) {
    filch_future *last_future = self->future;
    filch_fiber *const last = filch_end_of_chain(self->future->fiber, &last_future);
    filch_offer_to_chain(self->set, self->future, self->loan);
    if (has_changed) filch_stolen_wait_note_change(self->set, &self->stolen_wait);
    self->wake_at = FILCH_NO_DEADLINE;
    share_when_due(self, last);
    filch_runner runner;
    if (take_queued(self, last_future, &runner)) {
      has_changed = true;
      if (!start_or_run(self, &runner)) return false;
    } else if (self->holder != NULL) {
      has_changed = run_or_block(self, last, has_changed);
      if (filch_pool_is_inherited(self->set->pool)) return false;
    } else {
      has_changed = filch_wait_queue_wait(&last->helpers, &self->set->lock, self->wake_at, false) == FILCH_OK;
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
  filch_carrier_set_holder(holder->carrier, holder);
  if (!follow_chain(self)) return false;
  holder->held_for = outer_future;
  filch_carrier_set_holder(holder->carrier, outer_holder);
  return true;
}

/* False in the child of a fork. */
static bool lend_and_follow_chain(helper *self) {
  const filch_future *const outer = filch_place_swap_awaited(self->place, self->future);
  lend(self);
  filch_lock_acquire(&self->set->lock);
  if (filch_self.is_stolen || self->may_share) filch_stolen_wait_begin(self->set, &self->stolen_wait, self->future);
  if (!(self->holder != NULL ? hold_and_follow_chain(self) : follow_chain(self))) return false;
  filch_stolen_wait_end(self->set, &self->stolen_wait);
  unlock_and_reclaim(self);
  (void)filch_place_swap_awaited(self->place, outer);
  return true;
}

/* The sync waits as a plain job on the fiber's stack does, and so neither suspends nor is interrupted. */
void filch_fiber_help_from_sync(filch_fiber *holder, filch_future *future) {
  filch_fiber *const current = filch_self.fiber;
  filch_self.fiber = NULL;
  (void)lend_and_follow_chain(&(helper){
      .set = holder->set, .future = future, .holder = holder, .place = holder->carrier->place, .is_reserved = true});
  filch_self.fiber = current;
}

/* A job on the host admits the fibers that began before its first wait for one. */
static void admit_before_job(filch_carrier *hosted) {
  filch_runner *const job = filch_outermost_runner();
  if (job == NULL || !job->has_awaited_fiber) filch_carrier_admit(hosted);
  if (job != NULL) job->has_awaited_fiber = true;
}

/* For code that holds the carrier's thread. Stolen work is never refused, and nor is a plain job in a pool of several
 * workers, since it is only chance that has put them on a carrier. */
static bool must_refuse(const filch_carrier *own, const filch_future *future) {
  if (filch_self.is_stolen || (!own->borrower.is_hosted && !filch_is_in_group_task())) return false;
  filch_lock_acquire(&own->set->lock);
  const filch_fiber *const fiber = future->fiber;
  const bool is_refused = fiber != NULL && filch_published_carrier(fiber) == own && fiber->has_begun &&
                          fiber->number <= own->admitted_count;
  filch_lock_release(&own->set->lock);
  return is_refused;
}

/* A submitter has no place to lend, and every place may stay busy until it returns. So it runs a fiber that is still
 * queued as it does a plain job, on its own stack. The fiber's waits then block, but can be interrupted. */
static void run_if_queued(filch_future *future) {
  filch_runner runner;
  if (!filch_future_take_job(future, FILCH_OK, &runner)) return;
  filch_fiber *const fiber = filch_fiber_of(&runner.entry);
  filch_fiber *const outer = filch_self.fiber;
  const bool was_inline = filch_self.is_fiber_inline;
  fiber->has_begun = true;
  filch_self.fiber = fiber;
  filch_self.is_fiber_inline = true;
  filch_runner_run_to_end(&runner);
  filch_self.fiber = outer;
  filch_self.is_fiber_inline = was_inline;
  if (!filch_pool_is_inherited(runner.pool)) filch_fiber_cache_return(fiber);
}

bool filch_fiber_help(filch_future *future) {
  filch_fiber_set *const set = filch_fiber_set_of(future->pool);
  filch_fiber *const beneath = fiber_beneath(future->pool);
  filch_pool_worker *const worker = filch_own_worker(future->pool);
  if (beneath == NULL && worker == NULL) {
    run_if_queued(future);
    return true;
  }
  const bool is_host = worker != NULL && set->carriers[0]->borrower.is_hosted;
  const bool needs_scratch = worker == NULL || is_amid_parallel_work(worker);
  /* A fiber's sync may be waiting for this code, if it is stolen work or a job of a later tier (pool/tier.h). If that
   * fiber borrowed this place, it would sync there and never give it back. So the place is reserved, and shared only
   * with fibers that have never spawned. */
  const bool may_share =
      !needs_scratch && (filch_self.is_stolen || atomic_load_explicit(&worker->job_tier, memory_order_relaxed) > 0);
  const bool is_reserved = needs_scratch || may_share;
  if (is_host) admit_before_job(set->carriers[0]);
  if (beneath != NULL && must_refuse(beneath->carrier, future)) return false;
  if (is_host && is_reserved && must_refuse(set->carriers[0], future)) return false;
  const bool was_working = filch_pause_work();
  helper self = {.set = set,
                 .future = future,
                 .holder = is_host ? filch_host_begin_hold(set) : beneath,
                 .place = beneath != NULL ? beneath->carrier->place : worker,
                 .is_reserved = is_reserved,
                 .is_task = needs_scratch || filch_self.is_stolen,
                 .may_share = may_share};
  if (!lend_and_follow_chain(&self)) return true;
  if (is_host) filch_host_end_hold(set);
  filch_resume_work(was_working);
  return true;
}
