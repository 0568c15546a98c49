/* Making and unmaking a runtime. */
#ifndef FILCH_SCHEDULER_LIFECYCLE_H
#define FILCH_SCHEDULER_LIFECYCLE_H

#include <filch/runtime.h>

/* For a runtime that no caller enters: every seat has a thread of its own, and work arrives through the inbox. */
typedef struct filch_staffing {
  uint32_t first_threads;  /* How many start at once; 0 for all. The others start when there is work for them. */
  uint32_t kept_threads;   /* At least 1, if threads retire. */
  int64_t retire_after_ns; /* A thread beyond those ends when it has been parked this long; 0 for never. */
} filch_staffing;

/* Checks the config, assembles and starts. A null staffing gives an ordinary runtime. On failure nothing is left. */
filch_status filch_runtime_open(const filch_runtime_config *config, const filch_staffing *staffing,
                                filch_runtime **runtime);

/* Everything but the threads, from a valid config. */
filch_status filch_runtime_assemble(const filch_runtime_config *config, filch_runtime **runtime);
void filch_runtime_free(filch_runtime *runtime);

/* Stops at the first thread that fails to start. The runtime works with those that did. */
filch_status filch_runtime_start(filch_runtime *runtime);

/* Joins the workers, and frees it. No caller may be inside, or be posting to the inbox. */
void filch_runtime_close(filch_runtime *runtime);

/* Zero means the default. */
static inline bool filch_stack_size_is_valid(uint64_t size) {
  return size == 0 || (size >= FILCH_MIN_STACK_SIZE && size <= FILCH_MAX_STACK_SIZE);
}

#endif
