#include "runtime/lifecycle/callers.h"

#include "deque/tsan.h"
#include "runtime/scheduler/members.h"

/* Under the lock. */
static void flip_inside_bit(filch_runtime *runtime, uint32_t index) {
  const uint64_t flipped = filch_callers_inside(runtime, index / 64) ^ UINT64_C(1) << index % 64;
  atomic_store_explicit(&runtime->callers_inside[index / 64], flipped, memory_order_seq_cst);
}

/* The first caller's slot is its worker index, so a program with one caller uses the same numbers for both. */
static uint32_t slot_of_caller(const filch_runtime *runtime, uint32_t index) {
  return index == 0 ? 0 : runtime->workers_made + index;
}

/* Under the lock. */
static filch_status take_free_caller(filch_runtime *runtime, filch_member **caller) {
  uint32_t index = 0;
  while (index < FILCH_MAX_CALLERS && (filch_callers_inside(runtime, index / 64) >> index % 64 & 1) != 0) index++;
  if (index == FILCH_MAX_CALLERS) return FILCH_TOO_MANY_CALLERS;
  if (index == filch_callers_made(runtime)) {
    runtime->callers[index] = filch_member_create(runtime, slot_of_caller(runtime, index));
    if (runtime->callers[index] == NULL) return FILCH_NO_MEMORY;
    runtime->callers[index]->is_caller = true;
    atomic_store_explicit(&runtime->callers_made, index + 1, memory_order_seq_cst);
  }
  *caller = runtime->callers[index];
  flip_inside_bit(runtime, index);
  return FILCH_OK;
}

filch_status filch_caller_admit(filch_runtime *runtime, filch_member **caller) {
  *caller = NULL;
  filch_lock_acquire(&runtime->lock);
  const filch_status status = take_free_caller(runtime, caller);
  filch_lock_release(&runtime->lock);
  if (status == FILCH_OK) filch_scope_set_inherited(&(*caller)->root_scope, filch_inherited_get());
  return status;
}

void filch_caller_dismiss(filch_member *caller) {
  filch_runtime *const runtime = caller->runtime;
  FILCH_TSAN_RELEASE(runtime);
  filch_lock_acquire(&runtime->lock);
  flip_inside_bit(runtime, caller->slot == 0 ? 0 : caller->slot - runtime->workers_made);
  filch_lock_release(&runtime->lock);
}

bool filch_has_callers(filch_runtime *runtime) {
  uint64_t any = 0;
  filch_lock_acquire(&runtime->lock);
  for (uint32_t word = 0; word < FILCH_MAX_CALLERS / 64; word++) any |= filch_callers_inside(runtime, word);
  filch_lock_release(&runtime->lock);
  return any != 0;
}
