/* A branch that asks who runs it is given the next of several virtual workers, and holds that one until it ends. As on
 * a real worker, it then comes after the branches that held the same one. Its neighbours have others, so a real race
 * with them is still found. The number is prime, so that regular patterns of indices rarely share a worker. */
#include "races/workers.h"

#include <filch/detail/races.h>
#include <filch/runtime.h>
#include <filch/worker.h>

#include "races/order.h"

/* Held by all branches that are told their thread's real index or slot. */
enum { REAL_WORKER = VIRTUAL_WORKERS, WORKER_KINDS };

/* With fewer, to pass over those of outer branches would leave too few for the others. */
enum { FEWEST_WORKERS_TO_SKIP = 8 };

void filch_race_reset_workers(checker *self) {
  for (; self->used_workers != 0; self->used_workers &= self->used_workers - 1) {
    set_clear(&self->worker_ends[__builtin_ctzll(self->used_workers)]);
  }
  self->last_worker = 0;
  self->root.held_workers = self->timeline->has_asked_for_worker ? UINT64_C(1) << REAL_WORKER | 1 : 0;
}

void filch_race_acquire_workers(checker *self) {
  for (uint64_t held = self->branch->held_workers & self->used_workers; held != 0; held &= held - 1) {
    set_join(&self->branch->known, &self->worker_ends[__builtin_ctzll(held)]);
  }
}

void filch_race_release_workers(checker *self, const branch *holder) {
  if (self->worker_ends == NULL) self->worker_ends = allocate_zeroed(WORKER_KINDS, sizeof(strand_set));
  for (uint64_t held = holder->held_workers; held != 0; held &= held - 1) {
    set_join(&self->worker_ends[__builtin_ctzll(held)], &holder->known);
  }
  self->used_workers |= holder->held_workers;
  self->has_released = true;
  set_absorb(&self->released, &holder->known);
}

void filch_race_release_workers_of_outer_branches(checker *self) {
  for (const branch *each = self->branch; each != NULL; each = each->outer) {
    if (each->held_workers != 0) filch_race_release_workers(self, each);
  }
}

static void hold(timeline *own, int32_t worker) {
  checker *const self = own->checker;
  if (self == NULL || self->branch == &self->root) own->has_asked_for_worker = true;
  if (self == NULL || (self->branch->held_workers >> worker & 1) != 0) return;
  self->branch->held_workers |= UINT64_C(1) << worker;
  filch_race_acquire_workers(self);
}

static int32_t next_worker(checker *self, uint32_t count) {
  uint64_t taken = 0;
  for (const branch *each = self->branch; count >= FEWEST_WORKERS_TO_SKIP && each != NULL; each = each->outer) {
    taken |= each->held_workers;
  }
  for (uint32_t tries = 0; tries < count; tries++) {
    self->last_worker = (self->last_worker + 1) % count;
    if ((taken >> self->last_worker & 1) == 0) break;
  }
  return (int32_t)self->last_worker;
}

/* ---- The functions of <filch/worker.h> ---- */

/* The program may have sized its scratch by an explicit runtime's or a pool's configuration, so those keep their count.
 */
WRAP(size_t, filch_worker_count, void) {
  const size_t count = REAL(filch_worker_count)();
  return count > VIRTUAL_WORKERS || own_timeline()->explicit_runtime_depth > 0 || filch_detail_is_worker()
             ? count
             : VIRTUAL_WORKERS;
}

static size_t virtual_worker(timeline *own) {
  checker *const self = own->checker;
  if (self != NULL && self->branch->worker == NO_WORKER) {
    self->branch->worker = next_worker(self, (uint32_t)smaller(filch_worker_count(), VIRTUAL_WORKERS));
  }
  const int32_t worker = self != NULL ? self->branch->worker : 0;
  hold(own, worker);
  return (size_t)worker;
}

/* Other workers of the same pool are using their indices at this moment, so a real worker can have no other. */
WRAP(size_t, filch_worker_index, void) {
  if (!filch_detail_is_worker()) return virtual_worker(own_timeline());
  hold(own_timeline(), REAL_WORKER);
  return REAL(filch_worker_index)();
}

WRAP(size_t, filch_slot_count, void) { return REAL(filch_slot_count)() + VIRTUAL_WORKERS - 1; }

/* Slots are unique among all threads, so only the main thread has virtual ones. They follow the real ones. */
WRAP(size_t, filch_slot, void) {
  timeline *const own = own_timeline();
  if (!own->is_main || filch_detail_is_worker()) {
    hold(own, REAL_WORKER);
    return REAL(filch_slot)();
  }
  const size_t worker = virtual_worker(own);
  return worker == 0 ? REAL(filch_slot)() : REAL(filch_slot_count)() + worker - 1;
}

WRAP(filch_status, filch_runtime_run, filch_runtime *runtime, filch_function function, void *context) {
  timeline *const own = own_timeline();
  branch *const task = own->checker != NULL && own->checker->branch->outer != NULL ? own->checker->branch : NULL;
  const int32_t outer_worker = task != NULL ? task->worker : 0;
  if (task != NULL) task->worker = NO_WORKER;
  own->explicit_runtime_depth++;
  const filch_status status = REAL(filch_runtime_run)(runtime, function, context);
  own->explicit_runtime_depth--;
  if (task != NULL) task->worker = outer_worker;
  return status;
}
