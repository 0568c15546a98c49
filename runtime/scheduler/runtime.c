/* The public face of explicit runtimes. */
#include <filch/runtime.h>
#include <stdio.h>

#include "runtime/scheduler/callers.h"
#include "runtime/scheduler/default_runtime.h"
#include "runtime/scheduler/lifecycle.h"
#include "runtime/scheduler/observer.h"
#include "runtime/scheduler/sized.h"
#include "runtime/scheduler/state.h"

filch_status filch_runtime_create_sized(const filch_runtime_config *config, size_t config_size,
                                        filch_runtime **runtime) {
  if (runtime == NULL) return FILCH_NULL_ARGUMENT;
  *runtime = NULL;
  filch_runtime_config own;
  const filch_status status = filch_read_config(&own, sizeof own, config, config_size);
  return status == FILCH_OK ? filch_runtime_open(&own, NULL, runtime) : status;
}

static bool is_current(const filch_runtime *runtime) {
  return filch_self.member != NULL && filch_self.member->runtime == runtime;
}

filch_status filch_runtime_run(filch_runtime *runtime, filch_function function, void *context) {
  if (runtime == NULL || function == NULL) return FILCH_NULL_ARGUMENT;
  const uint64_t generation = filch_fork_generation();
  if (runtime->fork_generation != generation) return FILCH_FORKED;
  if (is_current(runtime)) {
    filch_call_user(function, context);
    return FILCH_OK;
  }
  filch_member *place = NULL;
  const filch_status status = filch_caller_admit(runtime, &place);
  if (status != FILCH_OK) return status;
  const filch_thread_state outside = filch_self;
  filch_self_switch(place, outside.serial_depth);
  filch_call_user(function, context);
  if (filch_fork_generation() == generation) { /* In a child, both runtimes are gone. */
    filch_self_switch(outside.member, outside.serial_depth);
    filch_caller_dismiss(place);
  }
  return FILCH_OK;
}

filch_status filch_runtime_destroy(filch_runtime *runtime) {
  if (runtime == NULL) return FILCH_OK;
  if (runtime->fork_generation != filch_fork_generation()) return FILCH_FORKED;
  filch_lock_acquire(&runtime->lock);
  const bool has_callers = runtime->callers_inside != 0;
  filch_lock_release(&runtime->lock);
  if (has_callers || is_current(runtime)) return FILCH_IN_USE;
  filch_runtime_close(runtime);
  return FILCH_OK;
}

size_t filch_runtime_describe(const filch_runtime *runtime, char *text, size_t size) {
  if (runtime == NULL) runtime = filch_current_runtime();
  if (runtime == NULL)
    return (size_t)snprintf(text, size, "No runtime could be started, so work runs on its caller.\n");
  return filch_placement_describe(&runtime->placement, text, size);
}
