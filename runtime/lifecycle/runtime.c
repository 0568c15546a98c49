#include "runtime/lifecycle/runtime.h"

#include <stdio.h>
#include <stdlib.h>

#include "deque/tsan.h"
#include "runtime/lifecycle/budget.h"
#include "runtime/lifecycle/callers.h"
#include "runtime/lifecycle/default_runtime.h"
#include "runtime/lifecycle/sized.h"
#include "runtime/lifecycle/worker.h"
#include "runtime/platform/heavy_fence.h"
#include "runtime/scheduler/broadcast.h"
#include "runtime/scheduler/members.h"
#include "runtime/scheduler/observer.h"

static filch_status check_config(const filch_runtime_config *config) {
  if (config->workers > FILCH_MAX_WORKERS && config->workers != FILCH_ALL_CPUS) return FILCH_BAD_WORKER_COUNT;
  if ((config->cpus == NULL) != (config->cpu_count == 0)) return FILCH_BAD_CPU;
  if ((uint32_t)config->pinning > FILCH_PIN_OFF) return FILCH_BAD_PINNING;
  return filch_stack_size_is_valid(config->stack_size) ? FILCH_OK : FILCH_BAD_STACK_SIZE;
}

static filch_status make_workers(filch_runtime *runtime, bool has_caller) {
  const uint32_t seats = runtime->placement.workers;
  runtime->workers = calloc(seats, sizeof(filch_member *));
  runtime->seated = calloc(seats, sizeof *runtime->seated);
  runtime->broadcast = filch_broadcast_create(seats);
  if (runtime->workers == NULL || runtime->seated == NULL || runtime->broadcast == NULL) return FILCH_NO_MEMORY;
  for (uint32_t index = has_caller ? 1 : 0; index < seats; index++) {
    filch_member *const worker = filch_member_create(runtime, index);
    if (worker == NULL) return FILCH_NO_MEMORY;
    worker->worker_index = index;
    runtime->workers[runtime->workers_made++] = worker;
  }
  filch_seat_workers(runtime);
  return FILCH_OK;
}

static filch_deque_mode choose_deque_mode(filch_runtime *runtime, bool is_fenced) {
  if (runtime->workers_made == 0) return FILCH_DEQUE_SOLO;
  /* ThreadSanitizer is told of a spawn on the slow path, which a fenced deque always takes. */
  if (is_fenced || FILCH_TSAN_IS_WATCHING) return FILCH_DEQUE_FENCED;
  runtime->awaits_heavy_fence = !filch_heavy_fence_enables_quickly();
  return !runtime->awaits_heavy_fence && filch_heavy_fence_enable() ? FILCH_DEQUE_SPLIT : FILCH_DEQUE_FENCED;
}

/* Chooses the workers and their stacks. The topology counts against the budget too, since hwloc's plugins are large. */
static filch_status place(filch_runtime *runtime, const filch_runtime_config *config, filch_runtime_kind kind) {
  const bool counts_every_cpu = config->workers == FILCH_ALL_CPUS;
  filch_placement_request request = {.workers = counts_every_cpu ? 0 : (uint32_t)config->workers,
                                     .counts_every_cpu = counts_every_cpu,
                                     .has_caller = kind != FILCH_CLIENTS_RUNTIME,
                                     .cpus = config->cpus,
                                     .cpu_count = config->cpu_count,
                                     .pinning = config->pinning};
  const bool may_shrink = kind == FILCH_DEFAULT_RUNTIME;
  const filch_stack_sizes sizes = filch_stack_sizes_for(config->stack_size);
  const filch_memory first_room = filch_memory_read_room("");
  if (may_shrink && filch_budget_threads(filch_budget_of(first_room, first_room), 1, sizes.least) == 0)
    request.workers = 1;
  const filch_status status = filch_placement_create(&request, &runtime->placement);
  if (status != FILCH_OK) return status;

  const filch_memory room = filch_memory_is_limited(first_room) ? filch_memory_read_room("") : first_room;
  const uint32_t wanted = runtime->placement.workers - request.has_caller;
  /* Threads that the program asked for keep their full stacks, if there is room for those at all. */
  const bool may_fill_room = !may_shrink && filch_budget_threads(room, wanted, sizes.preferred) == wanted;
  const filch_memory budget = may_fill_room ? room : filch_budget_of(first_room, room);
  const uint32_t threads = may_shrink ? filch_budget_threads(budget, wanted, sizes.least) : wanted;
  runtime->stack_size = threads == wanted ? filch_budget_stack_size(budget, threads, sizes) : sizes.least;
  runtime->least_stack_size = sizes.least;
  if (threads == wanted) return FILCH_OK;
  filch_placement_destroy(&runtime->placement);
  request.workers = threads + 1;
  /* A given size pins if it happens to equal the cores, and finding that out would read the topology again. */
  if (request.pinning == FILCH_PIN_AUTO) request.pinning = FILCH_PIN_OFF;
  return filch_placement_create(&request, &runtime->placement);
}

filch_status filch_runtime_assemble(const filch_runtime_config *config, filch_runtime_kind kind,
                                    filch_runtime **runtime) {
  filch_status status = check_config(config);
  if (status != FILCH_OK) return status;
  filch_runtime *const made = filch_watch_process() ? aligned_alloc(alignof(filch_runtime), sizeof *made) : NULL;
  if (made == NULL) return FILCH_NO_MEMORY;
  memset(made, 0, sizeof *made);
  status = place(made, config, kind);
  if (status == FILCH_OK) status = make_workers(made, kind != FILCH_CLIENTS_RUNTIME);
  if (status != FILCH_OK) {
    filch_runtime_free(made);
    return status;
  }
  made->worker_count = made->placement.workers;
  made->fork_generation = filch_fork_generation();
  made->on_worker_start = config->on_worker_start;
  made->on_worker_stop = config->on_worker_stop;
  made->hook_context = config->hook_context;
  atomic_init(&made->deque_mode, choose_deque_mode(made, config->fenced != 0));
  *runtime = made;
  return FILCH_OK;
}

void filch_runtime_free(filch_runtime *runtime) {
  FILCH_TSAN_ACQUIRE(runtime);
  const uint32_t count = filch_member_count(runtime);
  for (uint32_t number = 0; number < count; number++) filch_member_destroy(filch_member_at(runtime, number));
  filch_stand_ins_free(runtime);
  free(runtime->workers);
  free(runtime->seated);
  free(runtime->broadcast);
  filch_placement_destroy(&runtime->placement);
  free(runtime);
}

/* Returns how many the calling thread started, up to the first that failed. */
static uint32_t start_workers(filch_runtime *runtime, filch_scheduling *scheduling, filch_status *status) {
  const uint32_t threads = runtime->worker_count - 1;
  const uint32_t at_once = threads < runtime->started_at_once ? threads : runtime->started_at_once;
  atomic_store_explicit(&runtime->starts_to_come, threads - at_once, memory_order_relaxed);
  uint32_t started = 0;
  while (started < at_once && (*status = filch_worker_start(runtime->workers[started], scheduling)) == FILCH_OK) {
    started++;
  }
  if (started < at_once) {
    atomic_store_explicit(&runtime->starts_to_come, 0, memory_order_relaxed);
    filch_futex_wake(&runtime->starts_to_come, INT32_MAX);
  }
  return started;
}

filch_status filch_runtime_start(filch_runtime *runtime, uint32_t at_once, filch_scheduling *scheduling) {
  runtime->started_at_once = at_once;
  filch_status status = FILCH_OK;
  const uint32_t started = start_workers(runtime, scheduling, &status);
  if (status == FILCH_OK) return FILCH_OK;
  if (started == 0) atomic_store_explicit(&runtime->deque_mode, FILCH_DEQUE_SOLO, memory_order_relaxed);
  runtime->worker_count = started + 1;
  return status;
}

bool filch_runtime_replace_threads(filch_runtime *runtime, filch_scheduling *scheduling) {
  filch_workers_await_start(runtime);
  filch_workers_dismiss(runtime);
  filch_status status = FILCH_OK;
  return start_workers(runtime, scheduling, &status) != 0;
}

void filch_runtime_close(filch_runtime *runtime) {
  const bool was_working = filch_pause_work();
  filch_workers_stop(runtime);
  (void)filch_workers_join(runtime, false);
  filch_runtime_free(runtime);
  filch_resume_work(was_working);
}

/* ---- The public functions ---- */

filch_status filch_runtime_create_sized(const filch_runtime_config *config, size_t config_size,
                                        filch_runtime **runtime) {
  if (runtime == NULL) return FILCH_NULL_ARGUMENT;
  *runtime = NULL;
  const bool was_working = filch_pause_work();
  filch_runtime_config own;
  filch_runtime *made = NULL;
  filch_status status = filch_read_config(&own, sizeof own, config, config_size);
  if (status == FILCH_OK) status = filch_runtime_assemble(&own, FILCH_EXPLICIT_RUNTIME, &made);
  if (status == FILCH_OK) status = filch_runtime_start(made, FILCH_MAX_WORKERS, NULL);
  if (status == FILCH_OK) {
    *runtime = made;
  } else if (made != NULL) {
    filch_runtime_close(made);
  }
  filch_resume_work(was_working);
  return status;
}

static bool is_current(const filch_runtime *runtime) {
  return filch_self.member != NULL && filch_self.member->runtime == runtime;
}

filch_status filch_runtime_run(filch_runtime *runtime, filch_function function, void *context) {
  if (runtime == NULL || function == NULL) return FILCH_NULL_ARGUMENT;
  const uint64_t generation = filch_fork_generation();
  if (runtime->fork_generation != generation) return FILCH_FORKED;
  if (is_current(runtime)) {
    filch_call_user(function, context);
    return FILCH_OK;
  }
  filch_member *caller = NULL;
  const filch_status status = filch_caller_admit(runtime, &caller);
  if (status != FILCH_OK) return status;
  filch_member *const outer_member = filch_self.member;
  filch_self_switch(caller, filch_self.serial_depth);
  filch_call_user(function, context);
  if (filch_fork_generation() == generation) { /* In a child, both runtimes are gone. */
    filch_self_switch(outer_member, filch_self.serial_depth);
    filch_caller_dismiss(caller);
  }
  return FILCH_OK;
}

filch_status filch_runtime_destroy(filch_runtime *runtime) {
  if (runtime == NULL) return FILCH_OK;
  if (runtime->fork_generation != filch_fork_generation()) return FILCH_FORKED;
  if (filch_has_callers(runtime) || is_current(runtime)) return FILCH_IN_USE;
  filch_runtime_close(runtime);
  return FILCH_OK;
}

size_t filch_runtime_describe(const filch_runtime *runtime, char *text, size_t size) {
  if (runtime == NULL) runtime = filch_current_runtime();
  if (runtime == NULL)
    return (size_t)snprintf(text, size, "No runtime could be started, so work runs on its caller.\n");
  if (runtime->fork_generation == filch_fork_generation()) filch_workers_await_start(runtime);
  return filch_placement_describe(&runtime->placement, text, size);
}
