/* Callers: the program's own threads, while they take part in a runtime. */
#ifndef FILCH_LIFECYCLE_CALLERS_H
#define FILCH_LIFECYCLE_CALLERS_H

#include "runtime/scheduler/state.h"

/* Gives the calling thread the first free member. Its root scope takes on what the thread's work inherits. */
filch_status filch_caller_admit(filch_runtime *runtime, filch_member **caller);

/* The last touch of the runtime, which may then be destroyed. */
void filch_caller_dismiss(filch_member *caller);

bool filch_has_callers(filch_runtime *runtime);

#endif
