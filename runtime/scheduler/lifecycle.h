/* Making and unmaking a runtime. */
#ifndef FILCH_SCHEDULER_LIFECYCLE_H
#define FILCH_SCHEDULER_LIFECYCLE_H

#include <filch/runtime.h>

/* Everything but the threads, from a valid config. */
filch_status filch_runtime_assemble(const filch_runtime_config *config, filch_runtime **runtime);
void filch_runtime_free(filch_runtime *runtime);

/* Stops at the first thread that fails to start. The runtime works with those that did. */
filch_status filch_runtime_start(filch_runtime *runtime);

/* Joins the workers. No caller may be inside. */
void filch_runtime_stop(filch_runtime *runtime);

#endif
