/* A group's public face, and the running of its tasks. */
#include <stdlib.h>
#include <string.h>

#include "deque/race_point.h"
#include "deque/tsan.h"
#include "runtime/groups/instrumented_task.h"
#include "runtime/lifecycle/default_runtime.h"
#include "runtime/scheduler/self.h"

enum {
  /* Tasks that run inline nest this deep, and are then queued however full the deque is. If that makes it very
   * long, one of them is a producer itself, and gets as much room again. */
  MOST_NESTING = 16,
  VERY_LONG_DEQUE = 16 * FILCH_GROUP_DEQUE_FULL,
  MOST_STACK_ARGS = 4096
};

_Static_assert(sizeof(filch_group_state) <= sizeof(filch_group) / 2, "the state must leave room for a few tasks");
_Static_assert(alignof(filch_group_state) <= alignof(filch_group), "the caller's struct must be aligned for the state");

static filch_group_state *state_of(filch_group *group) { return (filch_group_state *)(void *)group; }

/* ---- The outcome ---- */

static void set_outcome(filch_group_state *group, filch_status status, int error) {
  uint64_t no_outcome = 0;
  FILCH_TSAN_RELEASE(&group->outcome);
  /* Pairs with outcome_of: whoever sees the cancellation sees what led to it. */
  (void)atomic_compare_exchange_strong_explicit(&group->outcome, &no_outcome, (uint64_t)status << 32 | (uint32_t)error,
                                                memory_order_release, memory_order_relaxed);
}

static uint64_t outcome_of(const filch_group_state *group) {
  return atomic_load_explicit(&group->outcome, memory_order_acquire); /* Pairs with set_outcome. */
}

void filch_group_cancel(filch_group *group) { set_outcome(state_of(group), FILCH_CANCELLED, 0); }

bool filch_group_is_cancelled(const filch_group *group) {
  const filch_group_state *const state = (const void *)group;
  if (outcome_of(state) == 0) return false;
  FILCH_TSAN_ACQUIRE(&state->outcome);
  return true;
}

/* ---- Running a task ---- */

static inline void call_or_clean_up(filch_group_state *group, filch_group_task task, filch_group_cleanup cleanup,
                                    void *args) {
  if (FILCH_DETAIL_LIKELY(outcome_of(group) == 0)) {
    int error = 0;
    FILCH_DETAIL_CHECK_CALL(error = task(args));
    if (error != 0) set_outcome(group, FILCH_FAILED, error);
  } else if (cleanup != NULL) {
    FILCH_TSAN_ACQUIRE(&group->outcome);
    cleanup(args);
  }
}

typedef struct bound_call {
  filch_group_state *group;
  filch_group_task task;
  filch_group_cleanup cleanup;
  void *args;
} bound_call;

static void run_bound_call(void *context) {
  const bound_call *const call = context;
  call_or_clean_up(call->group, call->task, call->cleanup, call->args);
}

__attribute__((noinline)) static void run_in_own_scope(filch_group_state *group, filch_group_task task,
                                                       filch_group_cleanup cleanup, void *context, void *args) {
  const filch_inherited inherited = {.context = context, .float_mode = group->request.float_mode};
  filch_call_inheriting(inherited, run_bound_call, &(bound_call){group, task, cleanup, args});
}

static inline bool is_in_mode_of(const filch_group_state *group) { return filch_float_mode_get() == group->plain_mode; }

static inline void run_taken(filch_group_state *group, filch_taken_task *taken, bool is_in_mode) {
  const filch_call *const call = &taken->call;
  if (is_in_mode && call->context == filch_self.context) {
    call_or_clean_up(group, call->task, call->cleanup, taken->args);
  } else {
    run_in_own_scope(group, call->task, call->cleanup, call->context, taken->args);
  }
  if (taken->large_args != NULL) filch_large_args_release(taken->large_args);
}

void filch_group_run(filch_group_state *group, filch_taken_task *taken) {
  run_taken(group, taken, is_in_mode_of(group));
}

void filch_group_drain(filch_group_state *group, filch_group_deque *deque, size_t kept) {
  const bool is_in_mode = is_in_mode_of(group); /* Once, since reading the mode costs as much as taking a task. */
  filch_taken_task taken;
  while (filch_group_deque_count(deque) > kept && filch_group_deque_pop(deque, &taken))
    run_taken(group, &taken, is_in_mode);
}

/* ---- Running a task inline ---- */

/* The outermost call also runs what deeper ones had to queue, or a producer of long chains would fill memory. */
__attribute__((always_inline)) static inline void run_inline(filch_group_state *group, filch_group_deque *deque,
                                                             filch_group_task task, filch_group_cleanup cleanup,
                                                             void *copy) {
  const size_t queued = filch_group_deque_count(deque);
  filch_self.group.nesting++;
  if (FILCH_DETAIL_LIKELY(is_in_mode_of(group))) {
    call_or_clean_up(group, task, cleanup, copy);
  } else {
    run_in_own_scope(group, task, cleanup, filch_self.context, copy);
  }
  if (filch_group_deque_count(deque) > queued && filch_self.group.nesting == 1) filch_group_drain(group, deque, queued);
  filch_self.group.nesting--;
}

/* Each of these has a frame of its own, so that none pays for the others' registers and stack. */
#define SEPARATE __attribute__((noinline)) static

SEPARATE void run_on_small_copy(filch_group_state *group, filch_group_task task, filch_group_cleanup cleanup,
                                const void *args, size_t size, filch_group_deque *deque) {
  alignas(FILCH_ARGS_ALIGNMENT) char copy[FILCH_SMALL_ARGS];
  run_inline(group, deque, task, cleanup, filch_copy_small_args(copy, args, size));
}

SEPARATE void run_on_stack_copy(filch_group_state *group, filch_group_task task, filch_group_cleanup cleanup,
                                const void *args, size_t size, filch_group_deque *deque) {
  alignas(FILCH_ARGS_ALIGNMENT) char copy[MOST_STACK_ARGS];
  run_inline(group, deque, task, cleanup, size <= sizeof copy ? memcpy(copy, args, size) : (void *)args);
}

SEPARATE void run_on_large_copy(filch_group_state *group, filch_group_task task, filch_group_cleanup cleanup,
                                const void *args, size_t size, filch_group_deque *deque) {
  filch_large_args *const large_args = filch_large_args_copy(deque, args, size);
  if (large_args == NULL) {
    run_on_stack_copy(group, task, cleanup, args, size, deque);
    return;
  }
  run_inline(group, deque, task, cleanup, large_args->args);
  filch_large_args_release(large_args);
}

/* ---- Spawning ---- */

static bool push_instrumented(filch_group_state *group, filch_group_deque *deque, filch_group_task task,
                              filch_group_cleanup cleanup, const void *args, size_t size) {
  filch_instrumented_task *const instrumented =
      filch_instrumented_task_create(group, task, cleanup, args, size, (filch_path){0});
  if (instrumented != NULL &&
      filch_group_deque_push(deque, filch_instrumented_task_run, filch_instrumented_task_skip, filch_self.context,
                             &instrumented, sizeof(filch_instrumented_task *)))
    return true;
  free(instrumented);
  return false;
}

SEPARATE void enqueue(filch_group_state *group, filch_group_task task, filch_group_cleanup cleanup, const void *args,
                      size_t size, filch_group_deque *deque) {
  if (FILCH_TSAN_IS_WATCHING ? push_instrumented(group, deque, task, cleanup, args, size)
                             : filch_group_deque_push(deque, task, cleanup, filch_self.context, args, size)) {
    FILCH_RACE_POINT("group: queued");
    filch_help_request_post(&group->request);
  } else {
    (size <= FILCH_SMALL_ARGS ? run_on_small_copy : run_on_large_copy)(group, task, cleanup, args, size, deque);
  }
}

static inline bool should_run_inline(const filch_group_deque *deque) {
  const uint32_t nesting = filch_self.group.nesting;
  return filch_group_deque_is_full(deque) &&
         (nesting < MOST_NESTING || (nesting < 2 * MOST_NESTING && filch_group_deque_count(deque) >= VERY_LONG_DEQUE));
}

static inline void push_or_run_inline(filch_group_state *group, filch_group_task task, filch_group_cleanup cleanup,
                                      const void *args, size_t size, filch_group_deque *deque) {
  if (!should_run_inline(deque)) {
    enqueue(group, task, cleanup, args, size, deque);
  } else if (size <= FILCH_SMALL_ARGS) {
    run_on_small_copy(group, task, cleanup, args, size, deque);
  } else {
    run_on_large_copy(group, task, cleanup, args, size, deque);
  }
}

SEPARATE bool spawn_profiled(filch_group_state *group, filch_group_task task, filch_group_cleanup cleanup,
                             const void *args, size_t size) {
  if (!filch_pause_work()) return false;
  filch_instrumented_task *const instrumented =
      filch_instrumented_task_create(group, task, cleanup, args, size, filch_strand_fork());
  const bool has_memory = instrumented != NULL;
  if (has_memory) { /* The deque gets a copy and not a pointer, so that large arguments still count towards filling it.
                     */
    push_or_run_inline(group, filch_instrumented_task_run_profiled, filch_instrumented_task_skip_profiled, instrumented,
                       filch_instrumented_task_size(instrumented), filch_group_own_deque(group));
  }
  free(instrumented);
  filch_observe_resume();
  return has_memory;
}

SEPARATE void spawn_with_checks(filch_group_state *group, filch_group_task task, filch_group_cleanup cleanup,
                                const void *args, size_t size) {
  const bool lacks_args = args == NULL && size > 0;
  if (task == NULL || lacks_args) set_outcome(group, FILCH_NULL_ARGUMENT, 0);
  if (lacks_args || (cleanup == NULL && outcome_of(group) != 0)) return;
  if (filch_is_profiling() && spawn_profiled(group, task, cleanup, args, size)) return;
  push_or_run_inline(group, task, cleanup, args, size, filch_group_own_deque(group));
}

static inline void spawn(filch_group_state *group, filch_group_task task, filch_group_cleanup cleanup, const void *args,
                         size_t size) {
  if (FILCH_DETAIL_LIKELY(task != NULL && args != NULL && group->creator == filch_group_thread_key() &&
                          outcome_of(group) == 0 && !filch_is_profiling())) {
    push_or_run_inline(group, task, cleanup, args, size, &group->deque);
  } else {
    spawn_with_checks(group, task, cleanup, args, size);
  }
}

void filch_group_spawn(filch_group *group, filch_group_task task, const void *args, size_t size) {
  spawn(state_of(group), task, NULL, args, size);
}

void filch_group_spawn_with_cleanup(filch_group *group, filch_group_task task, filch_group_cleanup cleanup,
                                    const void *args, size_t size) {
  spawn(state_of(group), task, cleanup, args, size);
}

/* ---- Beginning and end ---- */

static void start_empty(filch_group_state *group) {
  atomic_store_explicit(&group->participants, NULL, memory_order_relaxed);
  filch_group_deque_init(&group->deque, group->first_bytes,
                         sizeof(filch_group) - offsetof(filch_group_state, first_bytes));
}

void filch_group_init(filch_group *group) {
  filch_group_state *const state = state_of(group);
  filch_help_request_open(&state->request, filch_member_with_thieves(), filch_group_help);
  atomic_init(&state->outcome, 0);
  const bool is_inherited = state->request.home == NULL || filch_spawns_inherit_float_mode(state->request.home);
  state->plain_mode = is_inherited ? state->request.float_mode : ~(filch_float_mode)0;
  state->creator = filch_group_thread_key();
  start_empty(state);
  state->join_point = (filch_join_point){0};
}

filch_status filch_group_wait(filch_group *group, int *error) {
  if (error != NULL) *error = 0;
  if (group == NULL) return FILCH_NULL_ARGUMENT;
  filch_group_state *const state = state_of(group);
  FILCH_DETAIL_IF_CHECKED(filch_detail_check_group_wait(group));
  const bool was_working = filch_pause_work();
  filch_group_join(state);
  if (was_working) filch_strand_join(filch_join_point_take(&state->join_point));
  filch_resume_work(was_working);
  start_empty(state);
  const uint64_t outcome = outcome_of(state);
  if (outcome != 0) FILCH_TSAN_ACQUIRE(&state->outcome);
  if (outcome != 0) atomic_store_explicit(&state->outcome, 0, memory_order_relaxed);
  if (error != NULL) *error = (int)(uint32_t)outcome;
  return (filch_status)(outcome >> 32);
}
