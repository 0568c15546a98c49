#include "runtime/scheduler/lifecycle.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/platform/heavy_fence.h"
#include "runtime/scheduler/seating.h"
#include "runtime/scheduler/sleep.h"
#include "runtime/scheduler/state.h"
#include "runtime/scheduler/worker.h"

static bool make_workers(filch_runtime *runtime) {
  const uint32_t seats = runtime->placement.workers;
  runtime->workers = calloc(seats, sizeof(filch_member *));
  runtime->seated = calloc(seats, sizeof(filch_member *));
  if (runtime->workers == NULL || runtime->seated == NULL) return false;
  for (uint32_t index = 1; index < seats; index++) {
    filch_member *const worker = filch_member_create(runtime, index);
    if (worker == NULL) return false;
    worker->worker_index = index;
    runtime->workers[runtime->worker_places++] = worker;
  }
  filch_seating_arrange(runtime);
  return true;
}

static filch_deque_mode choose_deque_mode(filch_runtime *runtime, bool is_fenced) {
  if (runtime->worker_places == 0) return FILCH_DEQUE_SOLO;
  if (is_fenced) return FILCH_DEQUE_FENCED;
  runtime->awaits_heavy_fence = !filch_heavy_fence_enables_quickly();
  return !runtime->awaits_heavy_fence && filch_heavy_fence_enable() ? FILCH_DEQUE_SPLIT : FILCH_DEQUE_FENCED;
}

filch_status filch_runtime_assemble(const filch_runtime_config *config, filch_runtime **runtime) {
  filch_runtime *const made = aligned_alloc(alignof(filch_runtime), sizeof *made);
  if (made == NULL) return FILCH_NO_MEMORY;
  memset(made, 0, sizeof *made);
  const filch_placement_request request = {.workers = (uint32_t)config->workers,
                                           .cpus = config->cpus,
                                           .cpu_count = config->cpu_count,
                                           .pinning = config->pinning};
  const filch_status status = filch_placement_create(&request, &made->placement);
  if (status != FILCH_OK) {
    free(made);
    return status;
  }
  if (!make_workers(made)) {
    filch_runtime_free(made);
    return FILCH_NO_MEMORY;
  }
  made->worker_count = made->placement.workers;
  made->most_searchers = (made->placement.parallelism + 1) / 2;
  made->stack_size = config->stack_size != 0 ? config->stack_size : filch_thread_default_stack_size();
  made->on_worker_start = config->on_worker_start;
  made->on_worker_stop = config->on_worker_stop;
  made->hook_context = config->hook_context;
  atomic_init(&made->deque_mode, choose_deque_mode(made, config->fenced != 0));
  *runtime = made;
  return FILCH_OK;
}

void filch_runtime_free(filch_runtime *runtime) {
  const uint32_t count = filch_member_count(runtime);
  for (uint32_t number = 0; number < count; number++) filch_member_destroy(filch_member_at(runtime, number));
  free(runtime->workers);
  free(runtime->seated);
  filch_placement_destroy(&runtime->placement);
  free(runtime);
}

filch_status filch_runtime_start(filch_runtime *runtime) {
  for (uint32_t started = 0; started < runtime->worker_places; started++) {
    const filch_status status = filch_worker_start(runtime->workers[started]);
    if (status == FILCH_OK) continue;
    if (started == 0) atomic_store_explicit(&runtime->deque_mode, FILCH_DEQUE_SOLO, memory_order_relaxed);
    return status;
  }
  return FILCH_OK;
}

void filch_runtime_stop(filch_runtime *runtime) {
  filch_stop_searchers(runtime);
  for (uint32_t i = 0; i < runtime->worker_places; i++) filch_worker_join(runtime->workers[i]);
}
