/* Running, suspending and waking fibers. */
#include <errno.h>
#include <filch/fiber.h>

#include "runtime/fiber/fiber_cache.h"
#include "runtime/observe/trace.h"
#include "runtime/platform/clock.h"
#include "runtime/pool/future.h"
#include "runtime/scheduler/sleep.h"

/* Only its home resumes a fiber, so one may be made ready before it has left its stack. */
enum { AWAKE, NOTIFIED, SUSPENDED, BLOCKED };

static _Thread_local filch_fiber *running __attribute__((tls_model("initial-exec")));

/* A job is running in place on a fiber's stack, or a fiber's job on another's. Neither could be resumed as itself. */
static _Thread_local bool is_stack_shared __attribute__((tls_model("initial-exec")));

filch_fiber *filch_current_fiber(void) {
  return running != NULL && !filch_pool_is_inherited(running->set->pool) ? running : NULL;
}

static filch_member *home_of(const filch_fiber *fiber) {
  return atomic_load_explicit(&fiber->home, memory_order_relaxed);
}

static filch_carrier *carrier_of(const filch_fiber *fiber) {
  return &fiber->set->carriers[home_of(fiber)->worker_index];
}

void filch_carrier_wake(filch_carrier *carrier) {
  /* Pairs with the end of resting. */
  if (atomic_exchange_explicit(&carrier->wake_word, NOTIFIED, memory_order_release) == BLOCKED)
    filch_futex_wake(&carrier->wake_word, 1);
}

static void make_ready(filch_fiber *fiber) {
  filch_member *const home = home_of(fiber);
  filch_carrier *const carrier = carrier_of(fiber);
  const filch_pool *const fiber_pool = fiber->set->pool;
  fiber->next = atomic_load_explicit(&carrier->ready, memory_order_relaxed);
  /* Pairs with the worker's taking, and comes before the look at the request. */
  while (!atomic_compare_exchange_weak_explicit(&carrier->ready, &fiber->next, fiber, memory_order_seq_cst,
                                                memory_order_relaxed)) {
  }
  filch_carrier_wake(carrier);
  _Atomic bool *const has_ready_fibers = &fiber_pool->workers.all[home->worker_index].has_ready_fibers;
  if (atomic_load_explicit(has_ready_fibers, memory_order_seq_cst)) return;
  atomic_store_explicit(has_ready_fibers, true, memory_order_seq_cst); /* Ends the worker's wait. */
  filch_worker_wake(home);
}

void filch_fiber_notify(filch_fiber *fiber) {
  /* Pairs with both ends of parking. */
  const uint32_t state = atomic_exchange_explicit(&fiber->state, NOTIFIED, memory_order_acq_rel);
  if (state == SUSPENDED) make_ready(fiber);
  if (state == BLOCKED) filch_futex_wake(&fiber->state, 1);
}

/* ---- On the fiber's stack ---- */

static void run_job(void) {
  filch_fiber *const self = running;
  filch_cpu_context *const worker = &carrier_of(self)->cpu_context;
  filch_cpu_context_begin(worker);
  filch_runner_run_to_end(&self->runner);
  self->has_ended = true;
  filch_cpu_context_switch(&self->cpu_context, worker, true);
}

/* The deque and a group's deque are the thread's, and work only as stacks. Spawns that have all been stolen are no
 * obstacle: they have left the deque, and their scopes are the fiber's own. */
static bool can_switch(const filch_member *worker) {
  return !is_stack_shared && filch_attached_member() == worker && filch_deque_size(&worker->deque) == 0 &&
         filch_self.group.group == NULL && filch_self.group.nesting == 0 && !filch_thread_has_host_masks();
}

static bool can_suspend(const filch_fiber *self) { return can_switch(home_of(self)); }

filch_wait_mode filch_fiber_wait_mode(const filch_pool *pool) {
  if (running != NULL) return can_suspend(running) ? FILCH_SUSPENDS : FILCH_HOLDS_THREAD;
  const filch_member *const self = filch_self.member;
  return self != NULL && self->runtime == pool->runtime && can_switch(self) ? FILCH_LENDS_THREAD : FILCH_HOLDS_THREAD;
}

/* A fiber's job then never suspends, but can be interrupted. Its waiter is inside the pool, and so keeps that alive. */
void filch_fiber_run_in_place(filch_runner *runner) {
  filch_fiber *const fiber = runner->entry.future != NULL ? runner->entry.future->fiber : NULL;
  filch_fiber *const outer = running;
  const bool was_shared = is_stack_shared;
  is_stack_shared = was_shared || outer != NULL || fiber != NULL;
  running = fiber;
  if (fiber != NULL) fiber->has_begun = true;
  filch_runner_run_to_end(runner);
  running = outer;
  is_stack_shared = was_shared;
  if (fiber != NULL && !filch_pool_is_inherited(fiber->set->pool)) filch_fiber_cache_return(fiber);
}

static void suspend(filch_fiber *self) {
  const int saved_errno = errno;
  filch_cpu_context_switch(&self->cpu_context, &carrier_of(self)->cpu_context, false);
  errno = saved_errno;
}

void filch_fiber_park(filch_fiber *self, filch_deadline deadline) {
  const bool suspends = can_suspend(self);
  uint32_t state = AWAKE;
  /* Pairs with notifying, which then needs the home. */
  if (atomic_compare_exchange_strong_explicit(&self->state, &state, suspends ? SUSPENDED : BLOCKED,
                                              memory_order_release, memory_order_relaxed)) {
    if (suspends) {
      if (deadline != FILCH_NO_DEADLINE) filch_reactor_set(&self->set->reactor, &self->timer, deadline);
      suspend(self);
      if (deadline != FILCH_NO_DEADLINE) filch_reactor_clear(&self->set->reactor, &self->timer);
    } else {
      (void)filch_futex_wait(&self->state, BLOCKED, deadline);
    }
  }
  /* Pairs with notifying: the reason for any notification that this consumes is seen. */
  (void)atomic_exchange_explicit(&self->state, AWAKE, memory_order_acquire);
}

filch_status filch_fiber_yield(void) {
  filch_fiber *const self = filch_current_fiber();
  const bool was_working = filch_pause_work();
  if (self != NULL && can_suspend(self)) {
    make_ready(self);
    suspend(self);
  } else {
    filch_cpu_yield();
  }
  filch_resume_work(was_working);
  return self != NULL && filch_fiber_is_interrupted(self) ? FILCH_INTERRUPTED : FILCH_OK;
}

/* ---- On the worker's stack ---- */

static void swap_locals(filch_member *home, filch_fiber *fiber) {
  filch_scope *const own_scope = filch_own_scope(home);
  atomic_store_explicit(&home->scope, fiber->scope, memory_order_release); /* As on entering a scope. */
  fiber->scope = own_scope;
  fiber->locals.member = filch_self.member; /* Null in the child of a fork. */
  filch_locals_swap(&fiber->locals);
}

static void prepare(filch_fiber *fiber) {
  FILCH_TSAN_ACQUIRE(fiber); /* Its stack's last user. */
  fiber->has_begun = true;
  fiber->unsynced_list = (filch_unsynced_list){.knows_stack = true, .stack = fiber->cpu_context.stack};
  fiber->scope = &fiber->root_scope;
  fiber->locals = (filch_locals){.strand.is_paused = true, .unsynced = &fiber->unsynced_list};
}

/* False in the child, if the fiber forked. */
static bool resume(filch_fiber *fiber) {
  filch_member *const home = home_of(fiber);
  const bool is_new = !fiber->has_begun;
  if (is_new) prepare(fiber);
  const int64_t start_ns = filch_is_observed() ? filch_clock_ns() : 0;
  swap_locals(home, fiber);
  running = fiber;
  if (is_new) {
    filch_cpu_context_start(&carrier_of(fiber)->cpu_context, &fiber->cpu_context, run_job);
  } else {
    filch_cpu_context_switch(&carrier_of(fiber)->cpu_context, &fiber->cpu_context, false);
  }
  running = NULL;
  swap_locals(home, fiber);
  if (filch_pool_is_inherited(fiber->set->pool)) return false;
  filch_self_seal(home); /* The next fiber's first spawn must record its own floating-point mode. */
  if (start_ns != 0) filch_trace_job((uintptr_t)fiber->runner.entry.job, start_ns);
  if (!fiber->has_ended) return true;
  filch_cpu_context_discard(&fiber->cpu_context);
  atomic_fetch_sub_explicit(&fiber->set->pool->workers.all[home->worker_index].fiber_count, 1, memory_order_relaxed);
  FILCH_TSAN_RELEASE(fiber);
  filch_fiber_cache_return(fiber);
  return true;
}

void filch_fiber_begin(filch_fiber *fiber, filch_runner *runner) {
  filch_pool *const pool = runner->pool;
  filch_lock_acquire(&pool->queue.head_lock);
  filch_runner_hand_over(runner, &fiber->runner);
  filch_lock_release(&pool->queue.head_lock);
  filch_member *const home = filch_pool_choose_home(&pool->workers.all[filch_self.member->worker_index])->member;
  atomic_store_explicit(&fiber->home, home, memory_order_relaxed);
  if (home == filch_self.member) {
    (void)resume(fiber);
  } else {
    make_ready(fiber);
  }
}

void filch_carrier_serve(filch_carrier *carrier) {
  filch_fiber *oldest = NULL;
  /* Pairs with making ready. */
  for (filch_fiber *fiber = atomic_exchange_explicit(&carrier->ready, NULL, memory_order_seq_cst); fiber != NULL;) {
    filch_fiber *const older = fiber->next;
    fiber->next = oldest;
    oldest = fiber;
    fiber = older;
  }
  while (oldest != NULL) {
    filch_fiber *const fiber = oldest;
    oldest = fiber->next;
    if (!resume(fiber)) return;
  }
}

void filch_carrier_serve_and_rest(filch_carrier *carrier) {
  filch_carrier_serve(carrier);
  uint32_t wake_word = AWAKE;
  if (atomic_compare_exchange_strong_explicit(&carrier->wake_word, &wake_word, BLOCKED, memory_order_relaxed,
                                              memory_order_relaxed)) {
    (void)filch_futex_wait(&carrier->wake_word, BLOCKED, FILCH_NEVER_NS);
  }
  (void)atomic_exchange_explicit(&carrier->wake_word, AWAKE, memory_order_acquire); /* Pairs with ringing. */
}
