#ifndef FILCH_OBSERVE_MARKED_TASK_H
#define FILCH_OBSERVE_MARKED_TASK_H

#include "runtime/observe/strand.h"

/* The site of the task whose runner has just returned this. */
filch_site_key filch_site_of_task(const char *name);

#endif
