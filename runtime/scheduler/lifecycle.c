#include "runtime/scheduler/lifecycle.h"

#include <stdlib.h>
#include <string.h>

#include "deque/tsan.h"
#include "runtime/platform/heavy_fence.h"
#include "runtime/scheduler/default_runtime.h"
#include "runtime/scheduler/observer.h"
#include "runtime/scheduler/seating.h"
#include "runtime/scheduler/sleep.h"
#include "runtime/scheduler/state.h"
#include "runtime/scheduler/worker.h"

static bool make_workers(filch_runtime *runtime) {
  const uint32_t seats = runtime->placement.workers;
  runtime->workers = calloc(seats, sizeof(filch_member *));
  runtime->seated = calloc(seats, sizeof *runtime->seated);
  if (runtime->workers == NULL || runtime->seated == NULL) return false;
  for (uint32_t index = runtime->has_caller_seat ? 1 : 0; index < seats; index++) {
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
  /* ThreadSanitizer is told of a spawn on the slow path, which a fenced deque always takes. */
  if (is_fenced || FILCH_TSAN_IS_WATCHING) return FILCH_DEQUE_FENCED;
  runtime->awaits_heavy_fence = !filch_heavy_fence_enables_quickly();
  return !runtime->awaits_heavy_fence && filch_heavy_fence_enable() ? FILCH_DEQUE_SPLIT : FILCH_DEQUE_FENCED;
}

static filch_status assemble(const filch_runtime_config *config, bool has_caller_seat, filch_runtime **runtime) {
  filch_runtime *const made = aligned_alloc(alignof(filch_runtime), sizeof *made);
  if (made == NULL) return FILCH_NO_MEMORY;
  memset(made, 0, sizeof *made);
  made->has_caller_seat = has_caller_seat;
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

filch_status filch_runtime_assemble(const filch_runtime_config *config, filch_runtime **runtime) {
  return assemble(config, true, runtime);
}

void filch_runtime_free(filch_runtime *runtime) {
  FILCH_TSAN_ACQUIRE(runtime);
  const uint32_t count = filch_member_count(runtime);
  for (uint32_t number = 0; number < count; number++) filch_member_destroy(filch_member_at(runtime, number));
  free(runtime->workers);
  free(runtime->seated);
  filch_placement_destroy(&runtime->placement);
  free(runtime);
}

filch_status filch_runtime_start(filch_runtime *runtime) {
  const filch_member *const first_unstaffed = runtime->unstaffed;
  for (uint32_t started = 0; started < runtime->worker_places; started++) {
    if (runtime->workers[started] == first_unstaffed) break;
    const filch_status status = filch_worker_start(runtime->workers[started]);
    if (status == FILCH_OK) continue;
    if (started == 0) atomic_store_explicit(&runtime->deque_mode, FILCH_DEQUE_SOLO, memory_order_relaxed);
    return status;
  }
  return FILCH_OK;
}

void filch_runtime_close(filch_runtime *runtime) {
  const bool was_working = filch_pause_work();
  filch_stop_searchers(runtime);
  /* Pairs with the end of a start: every thread that there will be is now known. */
  while (atomic_load_explicit(&runtime->starts_under_way, memory_order_acquire) != 0) filch_cpu_yield();
  for (uint32_t i = 0; i < runtime->worker_places; i++) filch_worker_join(runtime->workers[i]);
  filch_runtime_free(runtime);
  filch_resume_work(was_working);
}

static filch_status check_config(const filch_runtime_config *config) {
  if (config->workers > FILCH_MAX_WORKERS) return FILCH_BAD_WORKER_COUNT;
  if ((config->cpus == NULL) != (config->cpu_count == 0)) return FILCH_BAD_CPU;
  if ((uint32_t)config->pinning > FILCH_PIN_OFF) return FILCH_BAD_PINNING;
  return filch_stack_size_is_valid(config->stack_size) ? FILCH_OK : FILCH_BAD_STACK_SIZE;
}

static void apply_staffing(filch_runtime *runtime, const filch_staffing *staffing) {
  runtime->kept_threads = staffing->kept_threads;
  runtime->retire_after_ns = staffing->retire_after_ns;
  if (staffing->first_threads == 0) return;
  for (uint32_t i = runtime->worker_places; i > staffing->first_threads; i--) {
    filch_list_unstaffed(runtime->workers[i - 1]);
  }
}

static filch_status open_runtime(const filch_runtime_config *config, const filch_staffing *staffing,
                                 filch_runtime **runtime) {
  filch_status status = check_config(config);
  if (status != FILCH_OK) return status;
  if (!filch_watch_process()) return FILCH_NO_MEMORY;
  filch_runtime *made = NULL;
  status = assemble(config, staffing == NULL, &made);
  if (status != FILCH_OK) return status;
  made->fork_generation = filch_fork_generation();
  if (staffing != NULL) apply_staffing(made, staffing);
  status = filch_runtime_start(made);
  if (status == FILCH_OK) {
    *runtime = made;
  } else {
    filch_runtime_close(made);
  }
  return status;
}

filch_status filch_runtime_open(const filch_runtime_config *config, const filch_staffing *staffing,
                                filch_runtime **runtime) {
  const bool was_working = filch_pause_work();
  const filch_status status = open_runtime(config, staffing, runtime);
  filch_resume_work(was_working);
  return status;
}
