/* A runtime's members, and where to find them. */
#ifndef FILCH_SCHEDULER_MEMBERS_H
#define FILCH_SCHEDULER_MEMBERS_H

#include "runtime/scheduler/state.h"

/* Null if there is no memory. A stand-in has FILCH_NO_MEMBER_SLOT. */
#define FILCH_NO_MEMBER_SLOT UINT32_MAX
filch_member *filch_member_create(filch_runtime *runtime, uint32_t slot);
void filch_member_destroy(filch_member *member);

/* These two are sequentially consistent. So a thread that goes to sleep without seeing a new caller is seen by that
 * caller's first notification. */
static inline uint32_t filch_callers_made(const filch_runtime *runtime) {
  return atomic_load_explicit(&runtime->callers_made, memory_order_seq_cst);
}

static inline uint64_t filch_callers_inside(const filch_runtime *runtime, uint32_t word) {
  return atomic_load_explicit(&runtime->callers_inside[word], memory_order_seq_cst);
}

/* Visits the members that are no workers, until a visit returns true: each caller that is inside, from one that
 * `random` chooses, and each stand-in that may have work. */
bool filch_visit_callers(const filch_runtime *runtime, uint32_t random,
                         bool (*visit)(filch_member *caller, void *context), void *context);

/* All members that were ever made, except stand-ins, are numbered: the workers, and then the callers. */
static inline uint32_t filch_member_count(const filch_runtime *runtime) {
  return runtime->workers_made + filch_callers_made(runtime);
}

static inline filch_member *filch_member_at(const filch_runtime *runtime, uint32_t number) {
  return number < runtime->workers_made ? runtime->workers[number] : runtime->callers[number - runtime->workers_made];
}

/* ---- Seats: the cores that workers are pinned to ---- */

/* If there is a seat more than workers, leaves the calling thread's vacant. Gives the others to the workers. */
void filch_seat_workers(filch_runtime *runtime);

/* Tells thieves that the worker's thread has come, or has gone. */
void filch_flip_worker_presence(const filch_member *worker);

/* If the calling thread is a caller on a worker's core, moves that worker to the vacant seat. */
void filch_make_room_for_caller(filch_runtime *runtime);

#endif
