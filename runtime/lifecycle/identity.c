/* The functions of <filch/worker.h>: who is running this code. */
#include <filch/worker.h>

#include "runtime/lifecycle/default_runtime.h"

/* The member whose index and slot the running code has, or null. */
static const filch_member *identity(void) {
  const filch_member *const self = filch_self.member;
  return self == NULL || self->is_stand_in ? filch_self.stands_for : self;
}

static const filch_runtime *own_runtime(void) {
  return identity() != NULL ? identity()->runtime : filch_current_runtime();
}

size_t filch_worker_count(void) {
  const filch_runtime *const runtime = own_runtime();
  return runtime != NULL ? runtime->worker_count : 1;
}

size_t filch_worker_index(void) { return identity() != NULL ? identity()->worker_index : 0; }

bool filch_detail_is_worker(void) { return identity() != NULL && !identity()->is_caller; }

size_t filch_slot_count(void) {
  const filch_runtime *const runtime = own_runtime();
  return (runtime != NULL ? (size_t)runtime->workers_made : 0) + FILCH_MAX_CALLERS;
}

size_t filch_slot(void) {
  const filch_member *const self = identity() != NULL ? identity() : filch_current_member();
  return self != NULL ? self->slot : FILCH_NO_SLOT;
}

void filch_call_with_host_masks(filch_function function, void *context) {
  filch_thread_call_with_host_masks(function, context);
}
