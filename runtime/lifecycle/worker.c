#include "runtime/lifecycle/worker.h"

#include "runtime/lifecycle/default_runtime.h"
#include "runtime/platform/futex.h"
#include "runtime/platform/heavy_fence.h"
#include "runtime/scheduler/members.h"
#include "runtime/scheduler/observer.h"
#include "runtime/scheduler/sleep.h"

filch_status filch_worker_start_thread(filch_member *worker, void (*main)(void *argument), void *argument,
                                       filch_thread **thread) {
  /* Without a scope to enter, the worker could neither take work nor sleep while there is some. */
  if (worker->root_scope.inner == NULL && !filch_scope_reserve(worker)) return FILCH_NO_MEMORY;
  const filch_thread_request request = {.placement = &worker->runtime->placement,
                                        .seat = atomic_load_explicit(&worker->seat, memory_order_relaxed),
                                        .number = worker->worker_index,
                                        .stack_size = worker->runtime->stack_size,
                                        .main = main,
                                        .argument = argument};
  return filch_thread_start(&request, thread);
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

/* ---- The workers of an ordinary runtime ---- */

static bool is_stopping(const void *runtime) {
  return atomic_load_explicit(&((const filch_runtime *)runtime)->is_stopping, memory_order_seq_cst); /* A wait's end. */
}

static void steal_until_stopped(void *worker) {
  filch_member *const self = worker;
  (void)filch_work_until(self, &(filch_wait){.is_over = is_stopping, .condition = self->runtime, .is_patient = true});
}

/* The last worker that was started at once is the root of a binary tree of the others. A worker's children come after
 * it, so joining the workers in order meets every thread. */
static void start_children(const filch_member *parent) {
  filch_runtime *const runtime = parent->runtime;
  if (parent->worker_index < runtime->started_at_once) return;
  const uint32_t first = 2 * parent->worker_index - runtime->started_at_once;
  for (uint32_t i = first; i < first + 2 && i < runtime->worker_places; i++) {
    filch_member *const child = runtime->workers[i];
    /* Without this child, the runtime only has less parallelism. */
    if (is_stopping(runtime) || filch_worker_start(child) != FILCH_OK) start_children(child);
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
  filch_worker_main(self, steal_until_stopped, self);
  atomic_store_explicit(&self->has_finished, true, memory_order_relaxed);
}

filch_status filch_worker_start(filch_member *worker) {
  filch_thread *thread = NULL;
  const filch_status status = filch_worker_start_thread(worker, worker_main, worker, &thread);
  filch_lock_acquire(&worker->runtime->lock);
  worker->thread = thread;
  filch_lock_release(&worker->runtime->lock);
  return status;
}

void filch_workers_stop(filch_runtime *runtime) {
  atomic_store_explicit(&runtime->is_stopping, true, memory_order_seq_cst); /* Pairs with is_stopping. */
  filch_wake_all_workers(runtime);
}

void filch_worker_join(filch_member *worker) {
  filch_lock_acquire(&worker->runtime->lock); /* A caller may be about to move the thread to another seat. */
  filch_thread *const thread = worker->thread;
  worker->thread = NULL;
  filch_lock_release(&worker->runtime->lock);
  if (thread != NULL) filch_thread_join(thread);
}

bool filch_worker_join_if_idle(filch_member *worker) {
  while (worker->thread != NULL && !atomic_load_explicit(&worker->has_finished, memory_order_relaxed)) {
    if (filch_scope_of(worker) != &worker->root_scope) return false;
    filch_cpu_yield();
  }
  filch_worker_join(worker);
  return true;
}
