/* A thread's scheduling policy and nice value. A new thread inherits both from its starter. Without privileges it can
 * then be lowered, but not raised. */
#ifndef FILCH_PLATFORM_SCHEDULING_H
#define FILCH_PLATFORM_SCHEDULING_H

#include <stdbool.h>
#include <stdint.h>

typedef struct filch_scheduling {
  int32_t policy;
  int32_t nice;
  int32_t real_time_priority;
} filch_scheduling;

/* What a thread that this one starts would inherit. If the kernel refuses to tell, it is an ordinary thread's. */
filch_scheduling filch_scheduling_of_this_thread(void);

/* What workers that serve this thread and the whole process should have: the better of this thread's scheduling and the
 * main thread's. It is above an ordinary thread's only as far as both are, or else one's work could starve the other.
 */
filch_scheduling filch_scheduling_of_process(filch_scheduling own);

/* Greater for a thread that gets the CPU sooner, or more of it. */
int32_t filch_scheduling_rank(filch_scheduling scheduling);

bool filch_scheduling_equals(filch_scheduling a, filch_scheduling b);

/* For a thread that has `present`: changes as much as the kernel permits, and returns the result. */
filch_scheduling filch_scheduling_change(int32_t thread_id, filch_scheduling present, filch_scheduling wanted);

#endif
