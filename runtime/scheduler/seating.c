#include "runtime/scheduler/seating.h"

#include "runtime/platform/cpu.h"
#include "runtime/scheduler/self.h"
#include "runtime/scheduler/state.h"

/* Seats only guide the search, and members never change, so everything here is relaxed. */

static void seat_worker(filch_runtime *runtime, filch_member *worker, uint32_t seat) {
  atomic_store_explicit(&worker->seat, seat, memory_order_relaxed);
  atomic_store_explicit(&runtime->seated[seat], worker, memory_order_relaxed);
}

static uint32_t seat_under_caller(const filch_runtime *runtime) {
  return filch_placement_seat_of_cpu(&runtime->placement, filch_cpu_current());
}

void filch_seating_arrange(filch_runtime *runtime) {
  const uint32_t own_seat = seat_under_caller(runtime);
  uint32_t vacant = FILCH_NO_SEAT;
  if (runtime->has_caller_seat) vacant = own_seat != FILCH_NO_SEAT ? own_seat : 0;
  atomic_store_explicit(&runtime->vacant_seat, vacant, memory_order_relaxed);
  for (uint32_t i = 0; i < runtime->worker_places; i++)
    seat_worker(runtime, runtime->workers[i], i < vacant ? i : i + 1);
}

void filch_seating_make_room(filch_runtime *runtime) {
  const filch_member *const self = filch_self.member;
  if (self == NULL || !self->is_caller || self->runtime != runtime) return;
  const uint32_t seat = seat_under_caller(runtime);
  if (seat == FILCH_NO_SEAT) return;
  filch_member *const worker = atomic_load_explicit(&runtime->seated[seat], memory_order_relaxed);
  if (worker == NULL || worker->thread == NULL) return;
  const uint32_t vacant = atomic_load_explicit(&runtime->vacant_seat, memory_order_relaxed);
  seat_worker(runtime, worker, vacant);
  atomic_store_explicit(&runtime->seated[seat], NULL, memory_order_relaxed);
  atomic_store_explicit(&runtime->vacant_seat, seat, memory_order_relaxed);
  filch_thread_move(worker->thread, vacant);
}

/* The high bits of a linear congruential generator, scaled to the bound. */
static uint32_t random_below(filch_member *thief, uint32_t bound) {
  thief->random_state = thief->random_state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
  return (uint32_t)(((thief->random_state >> 32) * bound) >> 32);
}

static bool visit_seat(filch_member *thief, uint32_t seat, bool (*visit)(filch_member *, void *), void *context) {
  const filch_runtime *const runtime = thief->runtime;
  filch_member *const worker = atomic_load_explicit(&runtime->seated[seat], memory_order_relaxed);
  if (worker != NULL) return worker != thief && visit(worker, context);
  const uint32_t count = filch_caller_places(runtime);
  for (uint32_t i = 0, next = random_below(thief, count); i < count; i++, next = next + 1 < count ? next + 1 : 0) {
    if (runtime->callers[next] != thief && visit(runtime->callers[next], context)) return true;
  }
  return false;
}

bool filch_visit_victims(filch_member *thief, bool (*visit)(filch_member *victim, void *context), void *context) {
  const filch_runtime *const runtime = thief->runtime;
  const uint32_t own_seat =
      atomic_load_explicit(thief->is_caller ? &runtime->vacant_seat : &thief->seat, memory_order_relaxed);
  filch_seat_range visited = {own_seat, own_seat};
  for (uint32_t level = 0; level < FILCH_NEIGHBOURHOODS; level++) {
    const filch_seat_range range = runtime->placement.seats[own_seat].near[level];
    const uint32_t gap = visited.end - visited.begin;
    const uint32_t count = range.end - range.begin - gap;
    for (uint32_t i = 0, next = random_below(thief, count); i < count; i++, next = next + 1 < count ? next + 1 : 0) {
      const uint32_t seat = range.begin + next;
      if (visit_seat(thief, seat < visited.begin ? seat : seat + gap, visit, context)) return true;
    }
    visited = range;
  }
  return false;
}
