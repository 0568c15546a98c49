/* The functions of <filch/worker.h>: who is running this code. */
#include <filch/worker.h>

#include "runtime/scheduler/default_runtime.h"

size_t filch_worker_count(void) {
  const filch_runtime *const runtime = filch_current_runtime();
  return runtime != NULL ? runtime->worker_count : 1;
}

size_t filch_worker_index(void) { return filch_self.member != NULL ? filch_self.member->worker_index : 0; }

size_t filch_slot_count(void) {
  const filch_runtime *const runtime = filch_current_runtime();
  return (runtime != NULL ? (size_t)runtime->worker_places : 0) + FILCH_MAX_CALLERS;
}

size_t filch_slot(void) {
  const filch_member *const self = filch_current_member();
  return self != NULL ? self->slot : FILCH_NO_SLOT;
}

void filch_call_with_host_masks(filch_function function, void *context) {
  filch_thread_call_with_host_masks(function, context);
}
