/* The public functions of groups: how a task is added, and how it is run. state.h has the overview. */
#include <stdlib.h>
#include <string.h>

#include "deque/race_point.h"
#include "deque/tsan.h"
#include "runtime/groups/dependencies.h"
#include "runtime/groups/enclosing.h"
#include "runtime/groups/instrumented_task.h"
#include "runtime/lifecycle/default_runtime.h"
#include "runtime/scheduler/self.h"

/* Without memory, arguments up to this size are copied to the stack. <filch/group.h> documents it. */
enum { MOST_STACK_ARGS = 4096 };

_Static_assert(sizeof(filch_group_state) <= sizeof(filch_group) / 2, "the state must leave room for a few tasks");

/* ---- The outcome ---- */

/* Not inlined, since each task that runs inline would pay for its registers. */
__attribute__((noinline)) void filch_group_set_outcome(filch_group_state *group, filch_status status, int error) {
  uint64_t no_outcome = 0;
  FILCH_TSAN_RELEASE(&group->outcome);
  /* Pairs with outcome_of: a thread that sees the cancellation sees the writes that came before it. */
  (void)atomic_compare_exchange_strong_explicit(&group->outcome, &no_outcome, (uint64_t)status << 32 | (uint32_t)error,
                                                memory_order_release, memory_order_relaxed);
}

static uint64_t outcome_of(const filch_group_state *group) {
  return atomic_load_explicit(&group->outcome, memory_order_acquire); /* Pairs with filch_group_set_outcome. */
}

void filch_group_cancel(filch_group *group) {
  filch_group_set_outcome(filch_group_state_of(group), FILCH_CANCELLED, 0);
}

static bool is_cancelled(const filch_group_state *group) {
  if (outcome_of(group) == 0) return false;
  FILCH_TSAN_ACQUIRE(&group->outcome);
  return true;
}

bool filch_group_is_cancelled(const filch_group *group) { return is_cancelled(filch_group_state_of(group)); }

bool filch_cancellation_requested(void) {
  const filch_group_state *group = filch_enclosing_group();
  while (group != NULL && !is_cancelled(group)) group = group->outer;
  return group != NULL;
}

/* ---- Running a task ---- */

static inline void call_task(filch_group_state *group, filch_group_task task, void *args) {
  int error = 0;
  FILCH_DETAIL_CHECK_CALL(error = task(args));
  if (!FILCH_DETAIL_LIKELY(error == 0)) filch_group_set_outcome(group, FILCH_FAILED, error);
}

static inline void call_or_clean_up(filch_group_state *group, filch_group_task task, filch_group_cleanup cleanup,
                                    void *args) {
  if (FILCH_DETAIL_LIKELY(outcome_of(group) == 0)) {
    call_task(group, task, args);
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
  const filch_inherited inherited = {context, group->request.float_mode, &group->request};
  filch_call_inheriting(inherited, run_bound_call, &(bound_call){group, task, cleanup, args});
}

static inline bool is_in_mode_of(const filch_group_state *group) { return filch_float_mode_get() == group->plain_mode; }

/* Whether a task needs no scope of its own, unless its context differs. */
static inline bool is_set_up_for(const filch_group_state *group) {
  return filch_enclosing_group() == group && is_in_mode_of(group);
}

static inline void run_call(filch_group_state *group, const filch_call *call, void *args, bool is_set_up) {
  if (is_set_up && call->context == filch_self.context) {
    call_or_clean_up(group, call->task, call->cleanup, args);
  } else {
    run_in_own_scope(group, call->task, call->cleanup, call->context, args);
  }
}

void filch_group_call(filch_group_state *group, const filch_call *call, void *args) {
  run_call(group, call, args, is_set_up_for(group));
}

static inline void run_taken(filch_group_state *group, filch_taken_task *taken, bool is_set_up) {
  run_call(group, &taken->call, taken->args, is_set_up);
  if (taken->large_args != NULL) filch_large_args_release(taken->large_args);
}

void filch_group_run_newest(filch_group_state *group, filch_group_deque *deque) {
  filch_taken_task taken;
  if (filch_group_deque_pop(deque, &taken)) run_taken(group, &taken, is_set_up_for(group));
}

size_t filch_group_drain(filch_group_state *group, filch_group_deque *deque, size_t kept) {
  const bool is_set_up = is_set_up_for(group); /* Once, since reading the mode costs as much as taking a task. */
  filch_taken_task taken;
  size_t count = 0;
  while (filch_group_deque_count(deque) > kept && filch_group_deque_pop(deque, &taken)) {
    run_taken(group, &taken, is_set_up);
    count++;
  }
  return count;
}

/* ---- Running a task inline ---- */

/* Keeps a path out of its caller, so that a spawn pays only for the registers and stack of the path that it takes. */
#define SEPARATE __attribute__((noinline)) static

SEPARATE void enter_and_run(filch_group_state *group, filch_group_task task, filch_group_cleanup cleanup, void *copy) {
  const filch_enclosure enclosure = filch_group_enter(group);
  run_call(group, &(filch_call){task, cleanup, filch_self.context}, copy, is_set_up_for(group));
  filch_group_leave(enclosure);
}

SEPARATE void enter_and_drain(filch_group_state *group, filch_participant *own, size_t kept) {
  const filch_enclosure enclosure = filch_group_enter(group);
  filch_group_drain(group, &own->deque, kept);
  filch_group_leave(enclosure);
}

/* Runs a new task within its spawn. The outermost such call also runs the tasks that deeper ones had to queue, since a
 * loop that spawns long chains would otherwise leave the end of every chain in memory. */
__attribute__((always_inline)) static inline void run_inline(filch_group_state *group, filch_participant *own,
                                                             filch_group_task task, filch_group_cleanup cleanup,
                                                             void *copy) {
  const size_t queued = filch_group_deque_count(&own->deque);
  filch_self.group.nesting++;
  filch_scope *const scope = outcome_of(group) == 0 && is_in_mode_of(group) ? filch_changeable_scope() : NULL;
  if (FILCH_DETAIL_LIKELY(scope != NULL)) {
    const filch_help_request *const outer = filch_self.request;
    filch_set_enclosing(scope, &group->request);
    call_task(group, task, copy);
    filch_set_enclosing(scope, outer);
  } else {
    enter_and_run(group, task, cleanup, copy);
  }
  if (filch_group_deque_count(&own->deque) > queued && filch_self.group.nesting == 1)
    enter_and_drain(group, own, queued);
  filch_self.group.nesting--;
}

SEPARATE void run_on_small_copy(filch_group_state *group, filch_group_task task, filch_group_cleanup cleanup,
                                const void *args, size_t size, filch_participant *own) {
  alignas(FILCH_ARGS_ALIGNMENT) char copy[FILCH_SMALL_ARGS];
  run_inline(group, own, task, cleanup, filch_copy_small_args(copy, args, size));
}

SEPARATE void run_on_stack_copy(filch_group_state *group, filch_group_task task, filch_group_cleanup cleanup,
                                const void *args, size_t size, filch_participant *own) {
  alignas(FILCH_ARGS_ALIGNMENT) char copy[MOST_STACK_ARGS];
  run_inline(group, own, task, cleanup, size <= sizeof copy ? memcpy(copy, args, size) : (void *)args);
}

SEPARATE void run_on_large_copy(filch_group_state *group, filch_group_task task, filch_group_cleanup cleanup,
                                const void *args, size_t size, filch_participant *own) {
  filch_large_args *const large_args = filch_large_args_copy(&own->deque, args, size);
  if (large_args == NULL) {
    run_on_stack_copy(group, task, cleanup, args, size, own);
    return;
  }
  run_inline(group, own, task, cleanup, large_args->args);
  filch_large_args_release(large_args);
}

void filch_group_run_now(filch_group_state *group, filch_group_task task, filch_group_cleanup cleanup, const void *args,
                         size_t size) {
  (size <= FILCH_SMALL_ARGS ? run_on_small_copy : run_on_large_copy)(group, task, cleanup, args, size,
                                                                     filch_group_own_participant(group));
}

/* ---- Spawning ---- */

static bool push_instrumented(filch_group_state *group, filch_participant *own, filch_group_task task,
                              filch_group_cleanup cleanup, const void *args, size_t size) {
  filch_instrumented_task *const instrumented =
      filch_instrumented_task_create(group, task, cleanup, args, size, (filch_path){0});
  if (instrumented != NULL &&
      filch_group_deque_push(&own->deque, filch_instrumented_task_run, filch_instrumented_task_skip, filch_self.context,
                             &instrumented, sizeof(filch_instrumented_task *)))
    return true;
  free(instrumented);
  return false;
}

SEPARATE void enqueue(filch_group_state *group, filch_group_task task, filch_group_cleanup cleanup, const void *args,
                      size_t size, filch_participant *own) {
  if (FILCH_TSAN_IS_WATCHING ? push_instrumented(group, own, task, cleanup, args, size)
                             : filch_group_deque_push(&own->deque, task, cleanup, filch_self.context, args, size)) {
    FILCH_RACE_POINT("group: queued");
    filch_group_announce_tasks(group, own);
  } else {
    filch_group_run_now(group, task, cleanup, args, size);
  }
}

/* Tasks that run inline nest only so deep, and are then queued however full the deque is. If that makes the deque very
 * long, the innermost task is itself a loop of spawns, and is allowed as many levels again. */
static inline bool should_run_inline(const filch_participant *own) {
  if (!filch_group_deque_is_full(&own->deque)) return false;
  const uint32_t nesting = filch_self.group.nesting;
  return nesting < FILCH_GROUP_MOST_NESTING || (nesting < 2 * FILCH_GROUP_MOST_NESTING &&
                                                filch_group_deque_count(&own->deque) >= FILCH_GROUP_VERY_LONG_DEQUE);
}

static inline void push_or_run_inline(filch_group_state *group, filch_group_task task, filch_group_cleanup cleanup,
                                      const void *args, size_t size, filch_participant *own) {
  if (!should_run_inline(own)) {
    enqueue(group, task, cleanup, args, size, own);
  } else if (size <= FILCH_SMALL_ARGS) {
    run_on_small_copy(group, task, cleanup, args, size, own);
  } else {
    run_on_large_copy(group, task, cleanup, args, size, own);
  }
}

/* False, having added nothing, if the profile is not measuring this code or there is no memory. */
SEPARATE bool spawn_profiled(filch_group_state *group, filch_group_task task, filch_group_cleanup cleanup,
                             const void *args, size_t size) {
  if (!filch_pause_work()) return false;
  filch_instrumented_task *const instrumented =
      filch_instrumented_task_create(group, task, cleanup, args, size, filch_strand_fork());
  const bool has_memory = instrumented != NULL;
  if (has_memory) {
    /* The deque gets a copy and not a pointer, so that large arguments still count towards filling it. */
    push_or_run_inline(group, filch_instrumented_task_run_profiled, filch_instrumented_task_skip_profiled, instrumented,
                       filch_instrumented_task_size(instrumented), filch_group_own_participant(group));
  }
  free(instrumented);
  filch_observe_resume();
  return has_memory;
}

SEPARATE void spawn_with_checks(filch_group_state *group, filch_group_task task, filch_group_cleanup cleanup,
                                const void *args, size_t size) {
  const bool lacks_args = args == NULL && size > 0;
  if (task == NULL || lacks_args) filch_group_set_outcome(group, FILCH_NULL_ARGUMENT, 0);
  if (lacks_args || (cleanup == NULL && outcome_of(group) != 0)) return;
  if (filch_is_profiling() && spawn_profiled(group, task, cleanup, args, size)) return;
  push_or_run_inline(group, task, cleanup, args, size, filch_group_own_participant(group));
}

static inline void spawn(filch_group_state *group, filch_group_task task, filch_group_cleanup cleanup, const void *args,
                         size_t size) {
  if (FILCH_DETAIL_LIKELY(task != NULL && args != NULL && group->creator_thread == filch_group_thread_key() &&
                          outcome_of(group) == 0 && !filch_is_profiling())) {
    push_or_run_inline(group, task, cleanup, args, size, &group->creator);
  } else {
    spawn_with_checks(group, task, cleanup, args, size);
  }
}

void filch_group_spawn(filch_group *group, filch_group_task task, const void *args, size_t size) {
  spawn(filch_group_state_of(group), task, NULL, args, size);
}

void filch_group_spawn_with_cleanup(filch_group *group, filch_group_task task, filch_group_cleanup cleanup,
                                    const void *args, size_t size) {
  spawn(filch_group_state_of(group), task, cleanup, args, size);
}

bool filch_group_try_to_queue(filch_group *group, filch_group_task task, const void *args, size_t size) {
  filch_group_state *const state = filch_group_state_of(group);
  filch_participant *const own = filch_group_own_participant(state);
  if (!filch_group_deque_push(&own->deque, task, NULL, filch_self.context, args, size)) return false;
  filch_group_announce_tasks(state, own);
  return true;
}

/* ---- Beginning and end ---- */

/* The queued tasks must keep every worker busy while their spawner runs one inline. */
static uint32_t full_count_for(const filch_member *home) {
  const uint32_t wanted = home != NULL ? home->runtime->placement.parallelism * FILCH_GROUP_FULL_TASKS_PER_CPU : 0;
  if (wanted > FILCH_GROUP_MOST_FULL_TASKS) return FILCH_GROUP_MOST_FULL_TASKS;
  return wanted > FILCH_GROUP_FULL_TASKS ? wanted : FILCH_GROUP_FULL_TASKS;
}

static void start_empty(filch_group_state *group) {
  const size_t spare_bytes = sizeof(filch_group) - (alignof(filch_group_state) - alignof(filch_group)) - sizeof *group;
  group->dependencies = NULL;
  atomic_store_explicit(&group->producer, NULL, memory_order_relaxed);
  filch_participants_init(&group->participants, &group->creator, group->full_count, group->first_bytes, spare_bytes);
}

/* Most small groups have allocated nothing, and are as good as new once the creator is unlisted. */
static void empty_again(filch_group_state *group) {
  if (group->dependencies == NULL && !filch_participants_have_others(&group->participants) &&
      !filch_group_deque_has_allocated(&group->creator.deque)) {
    atomic_store_explicit(&group->producer, NULL, memory_order_relaxed);
    filch_participant_reset(&group->creator);
    return;
  }
  filch_participants_destroy(&group->participants);
  start_empty(group);
}

void filch_group_init(filch_group *group) {
  filch_group_state *const state = filch_group_state_of(group);
  filch_help_request_open(&state->request, filch_member_with_thieves(), filch_group_help,
                          FILCH_GROUP_HELPERS_PER_POSTING);
  atomic_init(&state->outcome, 0);
  const bool is_inherited = state->request.home == NULL || filch_spawns_inherit_float_mode(state->request.home);
  state->plain_mode = is_inherited ? state->request.float_mode : ~(filch_float_mode)0;
  state->outer = filch_enclosing_group();
  state->creator_thread = filch_group_thread_key();
  state->full_count = full_count_for(state->request.home);
  start_empty(state);
  state->join_point = (filch_join_point){0};
}

filch_status filch_group_wait(filch_group *group, int *error) {
  if (error != NULL) *error = 0;
  if (group == NULL) return FILCH_NULL_ARGUMENT;
  filch_group_state *const state = filch_group_state_of(group);
  FILCH_DETAIL_IF_CHECKED(filch_detail_check_group_wait(group));
  const bool was_working = filch_pause_work();
  filch_group_join(state);
  if (state->dependencies != NULL) filch_dependencies_destroy(state->dependencies);
  if (was_working) filch_strand_join(filch_join_point_take(&state->join_point));
  filch_resume_work(was_working);
  empty_again(state);
  const uint64_t outcome = outcome_of(state);
  if (outcome != 0) FILCH_TSAN_ACQUIRE(&state->outcome);
  if (outcome != 0) atomic_store_explicit(&state->outcome, 0, memory_order_relaxed);
  if (error != NULL) *error = (int)(uint32_t)outcome;
  return (filch_status)(outcome >> 32);
}
