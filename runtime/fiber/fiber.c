#include "runtime/fiber/fiber.h"

#include <errno.h>
#include <filch/fiber.h>

#include "deque/assertion.h"
#include "deque/race_point.h"
#include "runtime/fiber/assignment.h"
#include "runtime/fiber/carrier.h"
#include "runtime/fiber/thread_state.h"
#include "runtime/observe/check_unsynced.h"
#include "runtime/observe/trace.h"
#include "runtime/platform/clock.h"
#include "runtime/pool/future.h"
#include "runtime/scheduler/sleep.h"

/* A fiber's `state`. Only its carrier resumes a fiber, so a fiber may be made ready before it has left its stack. */
enum {
  AWAKE,     /* Not parked. */
  NOTIFIED,  /* Unparked. If the fiber was not parked, its next park returns at once. */
  SUSPENDED, /* Parked, and the unparker must make it ready. */
  BLOCKED,   /* Parked without leaving its thread, which sleeps on `state` as a futex. */
  JOINING    /* The same, but the thread sleeps in the scheduler, as a joiner. */
};

/* ---- Switching ---- */

/* Gives the thread the fiber's state, in its carrier's present place. */
static inline void enter(filch_fiber *self, filch_thread_state *state) {
  filch_pool_worker *const place = self->carrier->place;
  self->runner.is_place_busy = &place->runs_fiber;
  filch_fiber_set_place_busy(self, true); /* It may follow straight on from a fiber that cleared this. */
  self->carrier->resumed_at_ns = filch_is_observed() ? filch_clock_ns() : 0;
  if (state->locals.stand_in != NULL) filch_stand_in_resume(state->locals.stand_in, place->member);
  filch_thread_state_restore(state);
  filch_self.stands_for = place->member;
}

__attribute__((cold)) static void trace_turn(const filch_fiber *self, filch_job job) {
  const int saved_errno = errno;
  filch_trace_job((uintptr_t)job, self->carrier->resumed_at_ns);
  errno = saved_errno;
}

static inline void leave(filch_fiber *self, filch_job job, filch_thread_state *state) {
  if (self->carrier->resumed_at_ns != 0) trace_turn(self, job);
  filch_thread_state_save(state);
  if (state->locals.stand_in == NULL) return;
  atomic_store_explicit(&self->has_spawned, true, memory_order_relaxed);
  filch_stand_in_suspend(state->locals.stand_in);
}

/* It has spawns that nobody has stolen; or is in a loop's share, a serial region or another runtime. */
static inline bool is_amid_parallel_work(void) {
  const filch_member *const member = filch_self.member;
  if (filch_self.serial_depth > 0) return true;
  return member != NULL && (member != filch_self.stand_in || filch_deque_size(&member->deque) > 0 ||
                            atomic_load_explicit(&filch_own_scope(member)->subject, memory_order_relaxed) != NULL);
}

/* Goes straight to the next fiber, unless the carrier has something to decide. */
static void suspend(filch_fiber *self, bool is_incidental) {
  filch_thread_state state;
  bool closes_carrier = is_incidental || is_amid_parallel_work();
  leave(self, self->runner.entry.job, &state);
  closes_carrier |= state.has_host_masks;
  if (closes_carrier) filch_carrier_close(self->carrier);
  filch_fiber *const next = filch_carrier_take_successor(self->carrier);
  if (next != self) {
    filch_cpu_context_switch(&self->cpu_context, next != NULL ? &next->cpu_context : &self->carrier->cpu_context,
                             false);
  }
  if (closes_carrier) {
    filch_carrier_reopen(self->carrier);
  } else {
    filch_carrier_admit(self->carrier);
  }
  enter(self, &state);
}

/* The holder's stack stands in for the carrier's own meanwhile. */
void filch_fiber_run_nested(filch_fiber *holder, filch_fiber *fiber) {
  filch_carrier *const carrier = holder->carrier;
  const filch_cpu_context own = carrier->cpu_context;
  filch_thread_state state;
  leave(holder, holder->runner.entry.job, &state);
  carrier->cpu_context.stack = holder->cpu_context.stack;
  const bool is_parent = filch_carrier_run(carrier, fiber);
  carrier->cpu_context = own;
  carrier->running = holder;
  if (is_parent) {
    enter(holder, &state);
  } else {
    filch_thread_state_restore_in_child(&state);
  }
}

__attribute__((noinline)) static void run_job(filch_fiber *self) {
  const filch_job job = self->runner.entry.job;
  filch_unsynced_list unsynced = {.knows_stack = true, .stack = self->cpu_context.stack};
  filch_thread_state state = {
      .locals = {
          .strand.is_paused = true, .tier = filch_tier_of(&self->runner.entry), .unsynced = &unsynced, .fiber = self}};
  enter(self, &state);
  filch_runner_run_to_end(&self->runner);
  leave(self, job, &state);
  if (state.locals.stand_in != NULL) filch_stand_in_give_back(state.locals.stand_in);
}

static void fiber_main(void) {
  filch_fiber *const self = filch_self.fiber;
  filch_cpu_context_begin(&self->carrier->cpu_context);
  run_job(self);
  self->has_ended = true;
  filch_cpu_context_switch(&self->cpu_context, &self->carrier->cpu_context, true);
}

filch_fiber *filch_fiber_resume(filch_fiber *fiber) {
  filch_carrier *const carrier = fiber->carrier;
  FILCH_ASSERT(filch_self.member == NULL && !fiber->has_ended);
  if (fiber->has_begun) {
    filch_cpu_context_switch(&carrier->cpu_context, &fiber->cpu_context, false);
  } else {
    FILCH_TSAN_ACQUIRE(fiber); /* From its stack's last user. */
    fiber->has_begun = true;
    fiber->number = ++carrier->begun_count;
    filch_carrier_admit(carrier);
    filch_self.fiber = fiber; /* The argument of fiber_main(). */
    filch_cpu_context_start(&carrier->cpu_context, &fiber->cpu_context, fiber_main);
  }
  filch_self = FILCH_CARRIER_LOCALS;
  filch_fiber *const last = carrier->running;
  if (!last->has_ended) return NULL;
  filch_cpu_context_discard(&last->cpu_context);
  FILCH_TSAN_RELEASE(last);
  return last;
}

/* ---- Parking ---- */

/* False if the fiber has been unparked already. */
static bool begin_parking(filch_fiber *self, uint32_t parked) {
  uint32_t state = AWAKE;
  /* Pairs with unparking, which then reads the carrier or the joiner. */
  return atomic_compare_exchange_strong_explicit(&self->state, &state, parked, memory_order_release,
                                                 memory_order_relaxed);
}

/* Returns whether the fiber was unparked. */
static bool end_parking(filch_fiber *self) {
  /* Pairs with unparking: the fiber sees the reason for any unpark that this consumes. */
  return atomic_exchange_explicit(&self->state, AWAKE, memory_order_acquire) == NOTIFIED;
}

static void park(filch_fiber *self, uint32_t parked, filch_deadline deadline, bool is_incidental) {
  const bool is_parked = begin_parking(self, parked);
  if (is_parked && parked == BLOCKED) {
    (void)filch_futex_wait(&self->state, BLOCKED, deadline);
  } else if (is_parked) {
    FILCH_RACE_POINT("fiber: about to suspend");
    if (deadline != FILCH_NO_DEADLINE) filch_reactor_set(&self->set->reactor, &self->timer, deadline);
    suspend(self, is_incidental);
    if (deadline != FILCH_NO_DEADLINE) filch_reactor_clear(&self->set->reactor, &self->timer);
  }
  (void)end_parking(self);
}

void filch_fiber_park(filch_fiber *self, filch_deadline deadline, bool is_incidental) {
  park(self, filch_suspendable_fiber() != NULL ? SUSPENDED : BLOCKED, deadline, is_incidental);
}

void filch_fiber_park_blocking(filch_fiber *self, filch_deadline deadline) { park(self, BLOCKED, deadline, false); }

typedef struct parked_join {
  const filch_fiber *fiber;
  const filch_wait *wait;
} parked_join;

static bool is_over_or_unparked(const void *condition) {
  const parked_join *const join = condition;
  return filch_wait_is_over(join->wait) || atomic_load_explicit(&join->fiber->state, memory_order_seq_cst) != JOINING;
}

bool filch_fiber_park_joining(filch_fiber *self, const filch_wait *wait, bool may_help, bool *owes_notification) {
  filch_wait either = *wait;
  either.is_over = is_over_or_unparked;
  either.condition = &(parked_join){self, wait};
  atomic_store_explicit(&self->carrier->joiner, filch_self.stand_in, memory_order_relaxed);
  atomic_store_explicit(&self->carrier->joined, wait->subject, memory_order_relaxed);
  if (begin_parking(self, JOINING)) filch_joiner_sleep(filch_self.stand_in, &either, may_help, owes_notification);
  return end_parking(self);
}

bool filch_fiber_unpark(filch_fiber *fiber) {
  /* Pairs with both ends of parking, and with a joiner's declaration that it will sleep. */
  const uint32_t state = atomic_exchange_explicit(&fiber->state, NOTIFIED, memory_order_seq_cst);
  /* The fiber may have gone on and ended by now, and have no carrier or another. */
  const filch_carrier *const carrier = state == JOINING ? filch_published_carrier(fiber) : NULL;
  filch_member *const joiner = carrier != NULL ? atomic_load_explicit(&carrier->joiner, memory_order_relaxed) : NULL;
  if (joiner != NULL) filch_joiner_wake(joiner, atomic_load_explicit(&carrier->joined, memory_order_relaxed));
  if (state == BLOCKED) filch_futex_wake(&fiber->state, 1);
  return state == BLOCKED || (state == SUSPENDED && filch_carrier_make_ready(fiber));
}

void filch_fiber_interrupt(filch_fiber *fiber) {
  atomic_store_explicit(&fiber->is_cancelled, true, memory_order_release); /* Pairs with the look below. */
  (void)filch_fiber_unpark(fiber);
}

bool filch_fiber_is_interrupted(const filch_fiber *fiber) {
  if (fiber->has_returned) return false;
  return atomic_load_explicit(&fiber->is_cancelled, memory_order_acquire) || filch_pool_should_stop(fiber->set->pool);
}

/* ---- Yielding ---- */

static void yield(filch_fiber *self, bool is_incidental) {
  const bool was_working = filch_pause_work();
  filch_carrier_requeue(self);
  suspend(self, is_incidental);
  filch_resume_work(was_working);
}

filch_status filch_fiber_yield(void) {
  filch_fiber *const self = filch_current_fiber();
  if (filch_suspendable_fiber() != NULL) {
    yield(self, false);
  } else {
    const bool was_working = filch_pause_work();
    filch_cpu_yield();
    filch_resume_work(was_working);
  }
  return self != NULL && filch_fiber_is_interrupted(self) ? FILCH_INTERRUPTED : FILCH_OK;
}

void filch_fiber_yield_if_due(filch_fiber *self) {
  filch_carrier *const carrier = self->carrier;
  if (!filch_carrier_has_other_work(carrier)) return;
  const int64_t now_ns = filch_clock_ns();
  if (carrier->slice_end_ns == 0) carrier->slice_end_ns = now_ns + FILCH_FIBER_SLICE_NS;
  if (now_ns >= carrier->slice_end_ns) yield(self, true);
}
