#include "runtime/lifecycle/worker.h"

#include "runtime/lifecycle/default_runtime.h"
#include "runtime/platform/futex.h"
#include "runtime/platform/heavy_fence.h"
#include "runtime/scheduler/members.h"
#include "runtime/scheduler/observer.h"
#include "runtime/scheduler/sleep.h"

/* Adds the worker's part to the request. */
static filch_status start_thread(filch_member *worker, filch_thread_request request, filch_thread **thread) {
  /* Without a scope to enter, the worker could neither take work nor sleep while there is some. */
  if (request.predecessor == NULL && worker->root_scope.inner == NULL && !filch_scope_reserve(worker)) {
    return FILCH_NO_MEMORY;
  }
  request.placement = &worker->runtime->placement;
  request.seat = atomic_load_explicit(&worker->seat, memory_order_relaxed);
  request.number = worker->worker_index;
  request.stack_size = worker->runtime->stack_size;
  request.least_stack_size = worker->runtime->least_stack_size;
  return filch_thread_start(&request, thread);
}

filch_status filch_worker_start_thread(filch_member *worker, void (*main)(void *argument), void *argument,
                                       filch_thread **thread) {
  return start_thread(worker, (filch_thread_request){.main = main, .argument = argument}, thread);
}

void filch_worker_main(filch_member *self, filch_function loop, void *context) {
  filch_runtime *const runtime = self->runtime;
  if (self == runtime->workers[0] && runtime->awaits_heavy_fence && filch_heavy_fence_enable()) {
    atomic_store_explicit(&runtime->deque_mode, FILCH_DEQUE_SPLIT, memory_order_relaxed);
  }
  filch_flip_worker_presence(self);
  filch_self_switch(self, 0);
  if (runtime->on_worker_start != NULL) runtime->on_worker_start(self->worker_index, runtime->hook_context);
  loop(context);
  if (runtime->on_worker_stop != NULL) runtime->on_worker_stop(self->worker_index, runtime->hook_context);
  filch_self_switch(NULL, 0);
  filch_flip_worker_presence(self);
  filch_never_join_default_runtime();
  filch_observer.thread_exit();
}

/* ---- The workers of an ordinary runtime ----
 *
 * A worker may have several threads in turn. Each joins its predecessor before it takes the worker over, so the one at
 * work is always the oldest that has not ended. */

/* How long a thread that has been woken may take to run, before it is moved; and how often it is looked at meanwhile.
 */
enum { PATIENCE_NS = 10000000, LOOK_INTERVAL_NS = 500000 };

static uint32_t read_count(const _Atomic uint32_t *count) {
  return atomic_load_explicit(count, memory_order_seq_cst); /* A wait's end. */
}

static bool is_stopping(const filch_runtime *runtime) {
  return atomic_load_explicit(&runtime->is_stopping, memory_order_seq_cst); /* A wait's end. */
}

static bool is_dismissed(const filch_member *worker) {
  return read_count(&worker->threads_dismissed) > read_count(&worker->threads_ended);
}

/* A search asks this at every seat, so the usual answer takes one load. */
static bool must_leave(const void *condition) {
  const filch_runtime *const runtime = condition;
  return atomic_load_explicit(&runtime->may_threads_leave, memory_order_seq_cst) && /* A wait's end. */
         (is_stopping(runtime) || is_dismissed(filch_self.member));
}

static void steal_until_stopped(void *worker) {
  filch_member *const self = worker;
  (void)filch_work_until(self, &(filch_wait){.is_over = must_leave, .condition = self->runtime, .is_patient = true});
}

/* The last worker that was started at once is the root of a binary tree of the others. A worker's children come after
 * it, so joining the workers in order meets every thread. */
static void start_children(const filch_member *parent) {
  filch_runtime *const runtime = parent->runtime;
  if (parent->worker_index < runtime->started_at_once) return;
  const uint32_t first = 2 * parent->worker_index - runtime->started_at_once;
  for (uint32_t i = first; i < first + 2 && i < runtime->workers_made; i++) {
    filch_member *const child = runtime->workers[i];
    /* Without this child, the runtime only has less parallelism. */
    if (is_stopping(runtime) || filch_worker_start(child, NULL) != FILCH_OK) start_children(child);
    /* Pairs with filch_workers_await_start. */
    if (atomic_fetch_sub_explicit(&runtime->starts_to_come, 1, memory_order_release) == 1) {
      filch_futex_wake(&runtime->starts_to_come, INT32_MAX);
    }
  }
}

void filch_workers_await_start(const filch_runtime *runtime) {
  _Atomic uint32_t *const count = (_Atomic uint32_t *)&runtime->starts_to_come;
  for (uint32_t left; (left = atomic_load_explicit(count, memory_order_acquire)) != 0;) {
    (void)filch_futex_wait(count, left, FILCH_NEVER_NS);
  }
}

static void worker_main(void *worker) {
  filch_member *const self = worker;
  start_children(self);
  filch_thread_join_predecessor();
  filch_worker_main(self, steal_until_stopped, self);
  atomic_fetch_add_explicit(&self->threads_ended, 1, memory_order_seq_cst); /* Pairs with read_count. */
  filch_futex_wake(&self->threads_ended, 1);
}

/* Under the lock, since a caller may be about to move the thread to another seat. */
static filch_thread *exchange_thread(filch_member *worker, filch_thread *thread) {
  filch_lock_acquire(&worker->runtime->lock);
  filch_thread *const former = worker->thread;
  worker->thread = thread;
  filch_lock_release(&worker->runtime->lock);
  return former;
}

filch_status filch_worker_start(filch_member *worker, filch_scheduling *scheduling) {
  filch_thread *const predecessor = read_count(&worker->threads_started) != 0 ? exchange_thread(worker, NULL) : NULL;
  const filch_thread_request request = {
      .main = worker_main, .argument = worker, .scheduling = scheduling, .predecessor = predecessor};
  filch_thread *thread = NULL;
  const filch_status status = start_thread(worker, request, &thread);
  (void)exchange_thread(worker, status == FILCH_OK ? thread : predecessor);
  if (status == FILCH_OK) atomic_fetch_add_explicit(&worker->threads_started, 1, memory_order_relaxed);
  return status;
}

void filch_workers_stop(filch_runtime *runtime) {
  atomic_store_explicit(&runtime->is_stopping, true, memory_order_seq_cst);       /* Pairs with is_stopping. */
  atomic_store_explicit(&runtime->may_threads_leave, true, memory_order_seq_cst); /* Pairs with must_leave. */
  filch_wake_all_workers(runtime);
}

/* ---- Waiting for threads that a real-time thread may be keeping from their cores ---- */

static bool has_ended(const filch_member *worker) {
  return read_count(&worker->threads_ended) >= read_count(&worker->threads_started);
}

static bool is_in_task(const filch_member *worker) { return filch_scope_of(worker) != &worker->root_scope; }

static bool is_searching(const filch_member *worker) {
  return !has_ended(worker) && !atomic_load_explicit(&worker->is_parked, memory_order_seq_cst) && !is_in_task(worker);
}

static void pull_over(filch_member *worker) {
  /* A worker that is late may be in a hook, which may need its core. */
  if (worker->runtime->on_worker_start != NULL || worker->runtime->on_worker_stop != NULL) return;
  if (!filch_lock_try_to_acquire(&worker->runtime->lock)) return;
  if (worker->thread != NULL) filch_thread_pull_over(worker->thread);
  filch_lock_release(&worker->runtime->lock);
}

/* False if the worker is inside a task. */
static bool await_end(filch_member *worker, int64_t patience_end_ns) {
  for (uint32_t ended = read_count(&worker->threads_ended); !has_ended(worker);
       ended = read_count(&worker->threads_ended)) {
    if (is_in_task(worker)) return false;
    const int64_t now_ns = filch_clock_ns();
    if (now_ns >= patience_end_ns) pull_over(worker);
    (void)filch_futex_wait(&worker->threads_ended, ended, now_ns + LOOK_INTERVAL_NS);
  }
  return true;
}

bool filch_workers_join(filch_runtime *runtime, bool leaves_busy_ones) {
  const int64_t patience_end_ns = filch_clock_ns() + PATIENCE_NS;
  bool has_joined_all = true;
  for (uint32_t i = 0; i < runtime->workers_made; i++) {
    if (await_end(runtime->workers[i], patience_end_ns) || !leaves_busy_ones) {
      filch_thread *const thread = exchange_thread(runtime->workers[i], NULL);
      if (thread != NULL) filch_thread_join(thread);
    } else {
      has_joined_all = false;
    }
  }
  return has_joined_all;
}

void filch_workers_dismiss(filch_runtime *runtime) {
  for (uint32_t i = 0; i < runtime->workers_made; i++) {
    filch_member *const worker = runtime->workers[i];
    /* Pairs with read_count. */
    atomic_store_explicit(&worker->threads_dismissed, read_count(&worker->threads_started), memory_order_seq_cst);
  }
  atomic_store_explicit(&runtime->may_threads_leave, true, memory_order_seq_cst); /* Pairs with must_leave. */
  filch_wake_all_workers(runtime);
}

void filch_workers_leave_held_cores(filch_runtime *runtime) {
  if (!runtime->placement.is_pinned) return;
  filch_wake_all_workers(runtime);
  const int64_t patience_end_ns = filch_clock_ns() + PATIENCE_NS;
  for (uint32_t i = 0; i < runtime->workers_made; i++) {
    filch_member *const worker = runtime->workers[i];
    while (is_searching(worker) && filch_clock_ns() < patience_end_ns) filch_cpu_nap();
    if (is_searching(worker)) pull_over(worker);
  }
}
