#include "runtime/scheduler/worker.h"

#include "runtime/platform/heavy_fence.h"
#include "runtime/scheduler/search.h"
#include "runtime/scheduler/self.h"
#include "runtime/scheduler/state.h"

static bool is_stopping(const void *runtime) {
  return atomic_load_explicit(&((const filch_runtime *)runtime)->is_stopping, memory_order_seq_cst); /* See wait.h. */
}

static void worker_main(void *argument) {
  filch_member *const self = argument;
  filch_runtime *const runtime = self->runtime;
  if (self == runtime->workers[0] && runtime->awaits_heavy_fence && filch_heavy_fence_enable()) {
    atomic_store_explicit(&runtime->deque_mode, FILCH_DEQUE_SPLIT, memory_order_relaxed);
  }
  filch_self_switch(self, 0);
  if (runtime->on_worker_start != NULL) runtime->on_worker_start(self->worker_index, runtime->hook_context);
  filch_work_until(self, &(filch_wait){.is_over = is_stopping, .condition = runtime});
  if (runtime->on_worker_stop != NULL) runtime->on_worker_stop(self->worker_index, runtime->hook_context);
  filch_self_switch(NULL, 0);
  filch_self.is_exiting = true;
  atomic_store_explicit(&self->has_finished, true, memory_order_relaxed);
}

filch_status filch_worker_start(filch_member *worker) {
  /* Without its first scope it could neither take work nor sleep while there is some. */
  if (!filch_scope_reserve(worker)) return FILCH_NO_MEMORY;
  const filch_thread_request request = {.placement = &worker->runtime->placement,
                                        .seat = atomic_load_explicit(&worker->seat, memory_order_relaxed),
                                        .number = worker->worker_index,
                                        .stack_size = worker->runtime->stack_size,
                                        .main = worker_main,
                                        .argument = worker};
  filch_thread *thread = NULL;
  const filch_status status = filch_thread_start(&request, &thread);
  if (status == FILCH_OK) worker->thread = thread;
  return status;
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
