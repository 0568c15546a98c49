#include "runtime/scheduler/members.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/scheduler/stand_in.h"

/* Half of it is deeper than most recursions go, so they never reach the end of the ring. Stand-ins start with less,
 * since there may be thousands. */
enum { FIRST_DEQUE_CAPACITY = 1024, STAND_IN_DEQUE_CAPACITY = 32 };

filch_member *filch_member_create(filch_runtime *runtime, uint32_t slot) {
  filch_member *const member = aligned_alloc(alignof(filch_member), sizeof *member);
  if (member == NULL) return NULL;
  memset(member, 0, sizeof *member);
  member->is_stand_in = slot == FILCH_NO_MEMBER_SLOT;
  const uint32_t capacity = member->is_stand_in ? STAND_IN_DEQUE_CAPACITY : FIRST_DEQUE_CAPACITY;
  if (!filch_raw_deque_init(&member->deque, FILCH_DEQUE_FENCED, capacity, 0)) {
    free(member);
    return NULL;
  }
  member->runtime = runtime;
  member->slot = slot;
  member->random_state = slot;
  filch_scope_init_root(&member->root_scope);
  atomic_init(&member->scope, &member->root_scope);
  return member;
}

void filch_member_destroy(filch_member *member) {
  filch_scope_destroy_root(&member->root_scope);
  filch_raw_deque_destroy(&member->deque);
  free(member);
}

bool filch_visit_callers(const filch_runtime *runtime, uint32_t random,
                         bool (*visit)(filch_member *caller, void *context), void *context) {
  const uint32_t made = filch_callers_made(runtime);
  if (made == 0) return filch_visit_stand_ins(runtime, visit, context); /* Only a runtime without callers has any. */
  const uint32_t words = (made + 63) / 64;
  const uint32_t first = random % made;
  const uint64_t from_first = ~UINT64_C(0) << first % 64;
  /* The first word comes twice: its bits from `first` on at the start, and the others at the end. */
  for (uint32_t step = 0; step <= words; step++) {
    const uint32_t word = (first / 64 + step) % words;
    uint64_t inside = filch_callers_inside(runtime, word);
    if (step == 0) inside &= from_first;
    if (step == words) inside &= ~from_first;
    for (; inside != 0; inside &= inside - 1) {
      if (visit(runtime->callers[word * 64 + (uint32_t)__builtin_ctzll(inside)], context)) return true;
    }
  }
  return false;
}

/* ---- Seats. They only guide the search, so every access is relaxed. ---- */

/* A thief that misses the change only delays a steal: the last look before sleeping does not use these bits. */
static void flip_occupied(filch_runtime *runtime, uint32_t seat) {
  atomic_fetch_xor_explicit(&runtime->occupied_seats[seat / 64], UINT64_C(1) << seat % 64, memory_order_relaxed);
}

static bool has_callers_seat(const filch_runtime *runtime) {
  return runtime->workers_made < runtime->placement.workers;
}

static void seat_worker(filch_runtime *runtime, filch_member *worker, uint32_t seat) {
  atomic_store_explicit(&worker->seat, seat, memory_order_relaxed);
  atomic_store_explicit(&runtime->seated[seat], worker, memory_order_relaxed);
}

static uint32_t seat_under_caller(const filch_runtime *runtime) {
  return filch_placement_seat_of_cpu(&runtime->placement, filch_cpu_current());
}

void filch_seat_workers(filch_runtime *runtime) {
  const uint32_t own_seat = seat_under_caller(runtime);
  uint32_t vacant = FILCH_NO_SEAT;
  if (has_callers_seat(runtime)) vacant = own_seat != FILCH_NO_SEAT ? own_seat : 0;
  atomic_store_explicit(&runtime->vacant_seat, vacant, memory_order_relaxed);
  for (uint32_t i = 0; i < runtime->workers_made; i++) {
    seat_worker(runtime, runtime->workers[i], i < vacant ? i : i + 1);
  }
  /* Here workers change seats, and do not come and go. */
  for (uint32_t seat = 0; has_callers_seat(runtime) && seat < runtime->placement.workers; seat++)
    flip_occupied(runtime, seat);
}

void filch_flip_worker_presence(const filch_member *worker) {
  if (!has_callers_seat(worker->runtime)) {
    flip_occupied(worker->runtime, atomic_load_explicit(&worker->seat, memory_order_relaxed));
  }
}

void filch_make_room_for_caller(filch_runtime *runtime) {
  const filch_member *const self = filch_self.member;
  if (self == NULL || !self->is_caller || self->runtime != runtime || !has_callers_seat(runtime)) return;
  const uint32_t seat = seat_under_caller(runtime);
  if (seat == FILCH_NO_SEAT || seat == atomic_load_explicit(&runtime->vacant_seat, memory_order_relaxed)) return;
  filch_lock_acquire(&runtime->lock);
  filch_member *const worker = atomic_load_explicit(&runtime->seated[seat], memory_order_relaxed);
  if (worker != NULL && worker->thread != NULL) {
    const uint32_t vacant = atomic_load_explicit(&runtime->vacant_seat, memory_order_relaxed);
    seat_worker(runtime, worker, vacant);
    atomic_store_explicit(&runtime->seated[seat], NULL, memory_order_relaxed);
    atomic_store_explicit(&runtime->vacant_seat, seat, memory_order_relaxed);
    filch_thread_move(worker->thread, vacant);
  }
  filch_lock_release(&runtime->lock);
}
