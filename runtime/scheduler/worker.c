#include "runtime/scheduler/worker.h"

#include "runtime/platform/heavy_fence.h"
#include "runtime/scheduler/observer.h"
#include "runtime/scheduler/search.h"
#include "runtime/scheduler/self.h"
#include "runtime/scheduler/state.h"

static bool is_dismissed(const void *worker) {
  const filch_member *const self = worker;
  return atomic_load_explicit(&self->runtime->is_stopping, memory_order_seq_cst) || self->has_retired; /* See wait.h. */
}

static void worker_main(void *argument) {
  filch_member *const self = argument;
  filch_runtime *const runtime = self->runtime;
  if (self == runtime->workers[0] && runtime->awaits_heavy_fence && filch_heavy_fence_enable()) {
    atomic_store_explicit(&runtime->deque_mode, FILCH_DEQUE_SPLIT, memory_order_relaxed);
  }
  filch_self_switch(self, 0);
  if (runtime->on_worker_start != NULL) runtime->on_worker_start(self->worker_index, runtime->hook_context);
  filch_work_until(self, &(filch_wait){.is_over = is_dismissed, .condition = self});
  if (runtime->on_worker_stop != NULL) runtime->on_worker_stop(self->worker_index, runtime->hook_context);
  filch_self_switch(NULL, 0);
  filch_self.is_exiting = true;
  filch_observer.thread_exit();
  atomic_store_explicit(&self->has_finished, true, memory_order_relaxed);
}

static void late_worker_main(void *argument) {
  filch_member *const self = argument;
  if (self->predecessor != NULL) filch_thread_join(self->predecessor);
  self->has_retired = false;
  /* It is about to count itself, and then to look for whatever was notified meanwhile. */
  atomic_fetch_sub_explicit(&self->runtime->searchers, 1, memory_order_seq_cst); /* See sleep.c. */
  worker_main(self);
}

static filch_status start_thread(filch_member *worker, void (*entry)(void *worker)) {
  /* Without its first scope it could neither take work nor sleep while there is some. */
  if (!filch_scope_reserve(worker)) return FILCH_NO_MEMORY;
  const filch_thread_request request = {.placement = &worker->runtime->placement,
                                        .seat = atomic_load_explicit(&worker->seat, memory_order_relaxed),
                                        .number = worker->worker_index,
                                        .stack_size = worker->runtime->stack_size,
                                        .main = entry,
                                        .argument = worker};
  filch_thread *thread = NULL;
  const filch_status status = filch_thread_start(&request, &thread);
  if (status != FILCH_OK) return status;
  filch_lock_acquire(&worker->runtime->lock);
  worker->thread = thread;
  atomic_fetch_add_explicit(&worker->runtime->thread_count, 1, memory_order_relaxed);
  filch_lock_release(&worker->runtime->lock);
  return FILCH_OK;
}

filch_status filch_worker_start(filch_member *worker) { return start_thread(worker, worker_main); }

bool filch_worker_staff(filch_member *worker) {
  worker->predecessor = worker->thread;
  return start_thread(worker, late_worker_main) == FILCH_OK;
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
