/* A group's public face, and the running of its tasks. */
#include <filch/context.h>
#include <string.h>

#include "deque/race_point.h"
#include "runtime/algorithms/group_state.h"
#include "runtime/scheduler/self.h"

enum {
  /* Tasks that run on the spot nest this deep, and are then queued however full the lane is. If that makes it very
   * long, one of them is a producer itself, and gets as much room again. */
  MOST_NESTING = 16,
  VERY_LONG_LANE = 16 * FILCH_LANE_FULL,
  MOST_STACK_ARGS = 4096
};

_Static_assert(sizeof(filch_group_state) <= sizeof(filch_group) / 2, "the state must leave room for a few tasks");
_Static_assert(alignof(filch_group_state) <= alignof(filch_group), "the caller's struct must be aligned for the state");

static filch_group_state *state_of(filch_group *group) { return (filch_group_state *)(void *)group; }

/* ---- The outcome ---- */

static void settle(filch_group_state *group, filch_status status, int error) {
  uint64_t unsettled = 0;
  /* Pairs with outcome_of: whoever sees the cancellation sees what led to it. */
  (void)atomic_compare_exchange_strong_explicit(&group->outcome, &unsettled, (uint64_t)status << 32 | (uint32_t)error,
                                                memory_order_release, memory_order_relaxed);
}

static uint64_t outcome_of(const filch_group_state *group) {
  return atomic_load_explicit(&group->outcome, memory_order_acquire); /* Pairs with settle. */
}

void filch_group_cancel(filch_group *group) { settle(state_of(group), FILCH_CANCELLED, 0); }

bool filch_group_is_cancelled(const filch_group *group) { return outcome_of((const void *)group) != 0; }

/* ---- Running a task ---- */

static inline void call_or_clean_up(filch_group_state *group, const filch_call *call, void *args) {
  if (outcome_of(group) == 0) {
    const int error = call->task(args);
    if (error != 0) settle(group, FILCH_FAILED, error);
  } else if (call->cleanup != NULL) {
    call->cleanup(args);
  }
}

typedef struct bound_call {
  filch_group_state *group;
  const filch_call *call;
  void *args;
} bound_call;

static void run_bound_call(void *context) {
  const bound_call *const bound = context;
  call_or_clean_up(bound->group, bound->call, bound->args);
}

__attribute__((noinline)) static void run_in_own_scope(filch_group_state *group, const filch_call *call, void *args) {
  const filch_float_mode outer_mode = filch_float_mode_get();
  if (outer_mode != group->offer.float_mode) filch_float_mode_set(group->offer.float_mode);
  filch_context_run(call->context, run_bound_call, &(bound_call){.group = group, .call = call, .args = args});
  if (outer_mode != group->offer.float_mode) filch_float_mode_set(outer_mode);
}

/* Thieves take their mode from the scope, which takes it from the thread at a spawn into an empty deque. */
static bool spawns_inherit(filch_float_mode mode) {
  const filch_member *const self = filch_attached_member();
  return self == NULL || atomic_load_explicit(&filch_own_scope(self)->float_mode, memory_order_relaxed) == mode ||
         filch_deque_size(&self->deque) == 0;
}

static inline void run_call(filch_group_state *group, const filch_call *call, void *args) {
  const filch_float_mode mode = group->offer.float_mode;
  if (call->context == filch_self.context && filch_float_mode_get() == mode && spawns_inherit(mode)) {
    call_or_clean_up(group, call, args);
  } else {
    run_in_own_scope(group, call, args);
  }
}

void filch_group_run(filch_group_state *group, filch_held_task *held) {
  run_call(group, &held->call, held->args);
  if (held->parcel != NULL) filch_parcel_return(held->parcel);
}

void filch_group_drain(filch_group_state *group, filch_lane *lane, size_t kept) {
  filch_held_task held;
  while (filch_lane_count(lane) > kept && filch_lane_pop(lane, &held)) filch_group_run(group, &held);
}

/* ---- Spawning ---- */

__attribute__((noinline, cold)) static void run_without_memory(filch_group_state *group, const filch_call *call,
                                                               const void *args, size_t size) {
  alignas(FILCH_ARGS_ALIGNMENT) char copy[MOST_STACK_ARGS];
  run_call(group, call, size <= sizeof copy ? memcpy(copy, args, size) : (void *)args);
}

static void run_on_large_copy(filch_group_state *group, filch_lane *lane, const filch_call *call, const void *args,
                              size_t size) {
  filch_parcel *const parcel = filch_parcel_pack(lane, args, size);
  if (parcel == NULL) {
    run_without_memory(group, call, args, size);
    return;
  }
  run_call(group, call, parcel->args);
  filch_parcel_return(parcel);
}

/* The outermost call also runs what deeper ones had to queue, or a producer of long chains would fill memory. */
static void run_on_the_spot(filch_group_state *group, filch_lane *lane, const filch_call *call, const void *args,
                            size_t size) {
  const size_t queued = filch_lane_count(lane);
  const uint32_t nesting = filch_group_self.nesting++;
  if (size <= FILCH_SMALL_ARGS) {
    alignas(FILCH_ARGS_ALIGNMENT) char copy[FILCH_SMALL_ARGS];
    run_call(group, call, size > 0 ? memcpy(copy, args, size) : NULL);
  } else {
    run_on_large_copy(group, lane, call, args, size);
  }
  if (nesting == 0 && filch_lane_count(lane) > queued) filch_group_drain(group, lane, queued);
  filch_group_self.nesting = nesting;
}

static bool should_run_on_the_spot(const filch_lane *lane) {
  const uint32_t nesting = filch_group_self.nesting;
  return filch_lane_is_full(lane) &&
         (nesting < MOST_NESTING || (nesting < 2 * MOST_NESTING && filch_lane_count(lane) >= VERY_LONG_LANE));
}

static void spawn(filch_group_state *group, filch_group_task task, filch_group_cleanup cleanup, const void *args,
                  size_t size) {
  const bool lacks_args = args == NULL && size > 0;
  if (task == NULL || lacks_args) settle(group, FILCH_NULL_ARGUMENT, 0);
  if (lacks_args || (cleanup == NULL && outcome_of(group) != 0)) return;

  const filch_call call = {.task = task, .cleanup = cleanup, .context = filch_self.context};
  filch_lane *const lane = filch_group_own_lane(group);
  if (!should_run_on_the_spot(lane) && filch_lane_push(lane, &call, args, size)) {
    FILCH_RACE_POINT("group: queued");
    filch_offer_post(&group->offer);
  } else {
    run_on_the_spot(group, lane, &call, args, size);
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
  atomic_store_explicit(&group->guests, NULL, memory_order_relaxed);
  filch_lane_init(&group->lane, group->first_bytes, sizeof(filch_group) - offsetof(filch_group_state, first_bytes));
}

void filch_group_init(filch_group *group) {
  filch_group_state *const state = state_of(group);
  filch_offer_open(&state->offer, filch_group_help);
  atomic_init(&state->outcome, 0);
  state->maker = &filch_group_self;
  start_empty(state);
}

filch_status filch_group_wait(filch_group *group, int *error) {
  if (error != NULL) *error = 0;
  if (group == NULL) return FILCH_NULL_ARGUMENT;
  filch_group_state *const state = state_of(group);
  filch_group_join(state);
  start_empty(state);
  const uint64_t outcome = outcome_of(state);
  if (outcome != 0) atomic_store_explicit(&state->outcome, 0, memory_order_relaxed);
  if (error != NULL) *error = (int)(uint32_t)outcome;
  return (filch_status)(outcome >> 32);
}
