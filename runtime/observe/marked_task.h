#ifndef FILCH_OBSERVE_MARKED_TASK_H
#define FILCH_OBSERVE_MARKED_TASK_H

#include "runtime/observe/strand.h"

/* The site of the task that has just run on this thread, given the name that its runner returned. */
filch_site_key filch_site_of_task(const char *name);

#endif
