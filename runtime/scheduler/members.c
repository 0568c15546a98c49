#include "runtime/scheduler/members.h"

#include <stdlib.h>
#include <string.h>

#include "deque/tsan.h"
#include "runtime/scheduler/stand_in.h"

/* Half of it is deeper than most recursions go, so they never reach the end of the ring. Stand-ins start with less,
 * since there may be thousands. */
enum { FIRST_DEQUE_CAPACITY = 1024, STAND_IN_DEQUE_CAPACITY = 128 };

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

/* ---- Callers ----
 *
 * `caller_places` and `callers_inside` are sequentially consistent. So a thread that goes to sleep without seeing a new
 * caller is seen by that caller's first notification. */

static uint32_t count_places(const filch_runtime *runtime) {
  return atomic_load_explicit(&runtime->caller_places, memory_order_seq_cst);
}

static uint64_t inside_word(const filch_runtime *runtime, uint32_t word) {
  return atomic_load_explicit(&runtime->callers_inside[word], memory_order_seq_cst);
}

/* Under the lock. */
static void flip_inside_bit(filch_runtime *runtime, uint32_t place) {
  const uint64_t flipped = inside_word(runtime, place / 64) ^ UINT64_C(1) << place % 64;
  atomic_store_explicit(&runtime->callers_inside[place / 64], flipped, memory_order_seq_cst);
}

/* The first caller's slot is its worker index, so a program with one caller uses the same numbers for both. */
static uint32_t slot_of_place(const filch_runtime *runtime, uint32_t place) {
  return place == 0 ? 0 : runtime->worker_places + place;
}

/* Under the lock. */
static filch_status take_free_place(filch_runtime *runtime, filch_member **caller) {
  uint32_t place = 0;
  while (place < FILCH_MAX_CALLERS && (inside_word(runtime, place / 64) >> place % 64 & 1) != 0) place++;
  if (place == FILCH_MAX_CALLERS) return FILCH_TOO_MANY_CALLERS;
  if (place == count_places(runtime)) {
    runtime->callers[place] = filch_member_create(runtime, slot_of_place(runtime, place));
    if (runtime->callers[place] == NULL) return FILCH_NO_MEMORY;
    runtime->callers[place]->is_caller = true;
    atomic_store_explicit(&runtime->caller_places, place + 1, memory_order_seq_cst);
  }
  *caller = runtime->callers[place];
  flip_inside_bit(runtime, place);
  return FILCH_OK;
}

filch_status filch_caller_admit(filch_runtime *runtime, filch_member **caller) {
  *caller = NULL;
  filch_lock_acquire(&runtime->lock);
  const filch_status status = take_free_place(runtime, caller);
  filch_lock_release(&runtime->lock);
  if (status == FILCH_OK) filch_scope_set_inherited(&(*caller)->root_scope, filch_inherited_get());
  return status;
}

void filch_caller_dismiss(filch_member *caller) {
  filch_runtime *const runtime = caller->runtime;
  FILCH_TSAN_RELEASE(runtime);
  filch_lock_acquire(&runtime->lock);
  flip_inside_bit(runtime, caller->slot == 0 ? 0 : caller->slot - runtime->worker_places);
  filch_lock_release(&runtime->lock);
}

bool filch_has_callers(filch_runtime *runtime) {
  uint64_t any = 0;
  filch_lock_acquire(&runtime->lock);
  for (uint32_t word = 0; word < FILCH_MAX_CALLERS / 64; word++) any |= inside_word(runtime, word);
  filch_lock_release(&runtime->lock);
  return any != 0;
}

bool filch_visit_callers(const filch_runtime *runtime, uint32_t random,
                         bool (*visit)(filch_member *caller, void *context), void *context) {
  const uint32_t places = count_places(runtime);
  if (places == 0) return filch_visit_stand_ins(runtime, visit, context); /* Only a runtime without callers has any. */
  const uint32_t words = (places + 63) / 64;
  const uint32_t first = random % places;
  const uint64_t from_first = ~UINT64_C(0) << first % 64;
  /* The first word comes twice: its bits from `first` on at the start, and the others at the end. */
  for (uint32_t step = 0; step <= words; step++) {
    const uint32_t word = (first / 64 + step) % words;
    uint64_t inside = inside_word(runtime, word);
    if (step == 0) inside &= from_first;
    if (step == words) inside &= ~from_first;
    for (; inside != 0; inside &= inside - 1) {
      if (visit(runtime->callers[word * 64 + (uint32_t)__builtin_ctzll(inside)], context)) return true;
    }
  }
  return false;
}
