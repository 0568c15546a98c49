/* The one loop in which a thread with nothing to run finds work, or sleeps. */
#ifndef FILCH_SCHEDULER_SEARCH_H
#define FILCH_SCHEDULER_SEARCH_H

#include "runtime/scheduler/member.h"
#include "runtime/scheduler/wait.h"

/* Runs other threads' work, as far as the wait admits it, until the wait is over. */
void filch_work_until(filch_member *self, const filch_wait *wait);

#endif
