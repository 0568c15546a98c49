/* Making and unmaking a runtime. */
#ifndef FILCH_LIFECYCLE_RUNTIME_H
#define FILCH_LIFECYCLE_RUNTIME_H

#include <filch/runtime.h>

#include "runtime/platform/scheduling.h"

typedef enum filch_runtime_kind {
  FILCH_EXPLICIT_RUNTIME, /* One of its workers is the calling thread. */
  FILCH_DEFAULT_RUNTIME,  /* Likewise, and it has fewer workers if memory is short. */
  FILCH_CLIENTS_RUNTIME   /* A client starts a thread for each worker. */
} filch_runtime_kind;

/* Checks the config, and makes everything but the threads. On failure nothing is left. */
filch_status filch_runtime_assemble(const filch_runtime_config *config, filch_runtime_kind kind,
                                    filch_runtime **runtime);

/* Its threads must have been joined. */
void filch_runtime_free(filch_runtime *runtime);

/* Starts an ordinary runtime's workers, up to the first that fails. The runtime works with those that started. Only
 * `at_once` are started by the calling thread, and the rest by other workers. For `scheduling`, see
 * filch_thread_request. */
filch_status filch_runtime_start(filch_runtime *runtime, uint32_t at_once, filch_scheduling *scheduling);

/* Gives the workers new threads, in the same way. Work that is made after this returns reaches none of the old ones.
 * False if none could be started. */
bool filch_runtime_replace_threads(filch_runtime *runtime, filch_scheduling *scheduling);

/* Stops and joins those workers, and frees the runtime. No caller may be inside. */
void filch_runtime_close(filch_runtime *runtime);

/* Zero means the default. */
static inline bool filch_stack_size_is_valid(uint64_t size) {
  return size == 0 || (size >= FILCH_MIN_STACK_SIZE && size <= FILCH_MAX_STACK_SIZE);
}

#endif
