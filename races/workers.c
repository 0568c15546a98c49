/* A branch that asks who runs it is given the next of several virtual workers, and holds that one until it ends. It
 * does not race with other holders of the same one, and neither does the work inside them, which may have been lent
 * their scratch. Its neighbours have others, so a real race with them is still found. The number is prime, so that
 * regular patterns of indices rarely share a worker.
 *
 * Sharing a worker is not an order: if it were, one inner loop would order its caller after every earlier holder. */
#include "races/workers.h"

#include <filch/detail/races.h>
#include <filch/runtime.h>
#include <filch/worker.h>

#include "races/order.h"

/* Held by all branches that are told their thread's real index or slot. */
enum { REAL_WORKER = VIRTUAL_WORKERS, WORKER_KINDS };

/* With fewer, to pass over those of outer branches would leave too few for the others. */
enum { FEWEST_WORKERS_TO_SKIP = 8 };

/* Of the branches that have held a worker. */
typedef struct worker_history {
  strand_set inside; /* Their strands, and those of the work that they waited for. */
  strand_set before; /* What precedes those. */
} worker_history;

void filch_race_reset_workers(checker *self) {
  for (; self->used_workers != 0; self->used_workers &= self->used_workers - 1) {
    worker_history *const history = &self->worker_histories[__builtin_ctzll(self->used_workers)];
    set_clear(&history->inside);
    set_clear(&history->before);
  }
  self->last_worker = 0;
  self->root.held_workers = self->timeline->has_asked_for_worker ? UINT64_C(1) << REAL_WORKER | 1 : 0;
}

int32_t filch_race_common_worker(checker *self, stamp earlier) {
  if (self->used_workers == 0) return NO_WORKER;
  const strand past = time_of(earlier) - self->origin;
  /* What an outer branch has started since it lent its scratch may run anywhere. */
  strand lent = UINT64_MAX;
  for (const branch *each = self->branch; each != NULL && past < lent; each = each->outer) {
    for (uint64_t held = each->held_workers & self->used_workers; held != 0; held &= held - 1) {
      const int32_t worker = __builtin_ctzll(held);
      if (!set_has(&self->worker_histories[worker].inside, past)) continue;
      self->last_holder_time = time_of(earlier);
      self->last_holder_seen = self->time;
      return worker;
    }
    lent = each->loop != NULL ? each->loop->start : each->after_fork;
  }
  return NO_WORKER;
}

void filch_race_acquire_worker(checker *self, int32_t worker) {
  set_join(&self->branch->known, &self->worker_histories[worker].before);
  set_join(&self->branch->known, &self->worker_histories[worker].inside);
}

void filch_race_release_workers(checker *self, const branch *holder) {
  if (self->worker_histories == NULL) self->worker_histories = allocate_zeroed(WORKER_KINDS, sizeof(worker_history));
  strand_set inside;
  strand_set before;
  filch_race_set_cut(&inside, &holder->known, holder->start, FROM_CUT);
  filch_race_set_cut(&before, &holder->known, holder->start, BEFORE_CUT);
  for (uint64_t held = holder->held_workers; held != 0; held &= held - 1) {
    worker_history *const history = &self->worker_histories[__builtin_ctzll(held)];
    set_join(&history->inside, &inside);
    set_join(&history->before, &before);
  }
  set_drop(&inside);
  set_drop(&before);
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
  if (self != NULL) self->branch->held_workers |= UINT64_C(1) << worker;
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
