/* Making and unmaking a runtime. */
#ifndef FILCH_LIFECYCLE_RUNTIME_H
#define FILCH_LIFECYCLE_RUNTIME_H

#include <filch/runtime.h>

/* Checks the config, and makes everything but the threads. With `has_caller`, one of the config's workers is the
 * calling thread. Without it, a client starts a thread for each. On failure nothing is left. */
filch_status filch_runtime_assemble(const filch_runtime_config *config, bool has_caller, filch_runtime **runtime);

/* Its threads must have been joined. */
void filch_runtime_free(filch_runtime *runtime);

/* Starts an ordinary runtime's workers, up to the first that fails. The runtime works with those that started. Only
 * `at_once` are started by the calling thread, and the rest by other workers. */
filch_status filch_runtime_start(filch_runtime *runtime, uint32_t at_once);

/* Stops and joins those workers, and frees the runtime. No caller may be inside. */
void filch_runtime_close(filch_runtime *runtime);

/* Zero means the default. */
static inline bool filch_stack_size_is_valid(uint64_t size) {
  return size == 0 || (size >= FILCH_MIN_STACK_SIZE && size <= FILCH_MAX_STACK_SIZE);
}

#endif
