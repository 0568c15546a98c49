/* Making members, admitting outside callers, and finding the members that may have work. */
#ifndef FILCH_SCHEDULER_MEMBERS_H
#define FILCH_SCHEDULER_MEMBERS_H

#include "runtime/scheduler/state.h"

/* Null if there is no memory. A stand-in has FILCH_NO_MEMBER_SLOT. */
#define FILCH_NO_MEMBER_SLOT UINT32_MAX
filch_member *filch_member_create(filch_runtime *runtime, uint32_t slot);
void filch_member_destroy(filch_member *member);

/* Gives the calling thread the lowest free caller's place, whose root scope takes on what the thread's work inherits.
 */
filch_status filch_caller_admit(filch_runtime *runtime, filch_member **caller);

/* The last touch of the runtime, which may then be destroyed. */
void filch_caller_dismiss(filch_member *caller);

bool filch_has_callers(filch_runtime *runtime);

/* Visits the members that are no workers, until a visit returns true: each caller that is inside, from a place that
 * `random` chooses, and each stand-in that may have work. */
bool filch_visit_callers(const filch_runtime *runtime, uint32_t random,
                         bool (*visit)(filch_member *caller, void *context), void *context);

/* All members that were ever made, except stand-ins, are numbered: the workers, and then the callers' places. */
static inline uint32_t filch_member_count(const filch_runtime *runtime) {
  /* Pairs with the making of a place. */
  return runtime->worker_places + atomic_load_explicit(&runtime->caller_places, memory_order_acquire);
}

static inline filch_member *filch_member_at(const filch_runtime *runtime, uint32_t number) {
  return number < runtime->worker_places ? runtime->workers[number] : runtime->callers[number - runtime->worker_places];
}

#endif
