/* Places for outside threads. They are reused, lowest first. */
#ifndef FILCH_SCHEDULER_CALLERS_H
#define FILCH_SCHEDULER_CALLERS_H

#include "runtime/scheduler/member.h"

/* The place's root scope takes on the calling thread's context and floating-point mode. */
filch_status filch_caller_admit(filch_runtime *runtime, filch_member **caller);

/* The last touch of the runtime, which may then be destroyed. */
void filch_caller_dismiss(filch_member *caller);

#endif
