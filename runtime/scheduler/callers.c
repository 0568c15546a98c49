#include "runtime/scheduler/callers.h"

#include "deque/tsan.h"
#include "runtime/scheduler/self.h"
#include "runtime/scheduler/state.h"

/* Under the lock. */
static filch_member *find_or_make_place(filch_runtime *runtime) {
  const uint32_t count = filch_caller_places(runtime);
  for (uint32_t i = 0; i < count; i++) {
    if (!runtime->callers[i]->is_taken) return runtime->callers[i];
  }
  /* The first caller's slot is its worker index, so a program with one caller uses the same numbers for both. */
  filch_member *const place = filch_member_create(runtime, count == 0 ? 0 : runtime->worker_places + count);
  if (place == NULL) return NULL;
  place->is_caller = true;
  runtime->callers[count] = place;
  atomic_store_explicit(&runtime->caller_places, count + 1, memory_order_seq_cst); /* See filch_caller_places. */
  return place;
}

filch_status filch_caller_admit(filch_runtime *runtime, filch_member **caller) {
  filch_lock_acquire(&runtime->lock);
  const bool is_full = runtime->callers_inside == FILCH_MAX_CALLERS;
  filch_member *const place = is_full ? NULL : find_or_make_place(runtime);
  if (place != NULL) {
    place->is_taken = true;
    runtime->callers_inside++;
    atomic_store_explicit(&place->root_scope.context, filch_self.context, memory_order_relaxed);
    atomic_store_explicit(&place->root_scope.float_mode, filch_float_mode_get(), memory_order_relaxed);
  }
  filch_lock_release(&runtime->lock);
  *caller = place;
  if (is_full) return FILCH_TOO_MANY_CALLERS;
  return place != NULL ? FILCH_OK : FILCH_NO_MEMORY;
}

void filch_caller_dismiss(filch_member *caller) {
  filch_runtime *const runtime = caller->runtime;
  FILCH_TSAN_RELEASE(runtime);
  filch_lock_acquire(&runtime->lock);
  caller->is_taken = false;
  runtime->callers_inside--;
  filch_lock_release(&runtime->lock);
}
