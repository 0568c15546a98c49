/* What a worker does with a pool's request. */
#ifndef FILCH_POOL_SERVE_H
#define FILCH_POOL_SERVE_H

#include "runtime/scheduler/request_list.h"

/* Runs jobs until there are none, or until other workers' tasks are due a turn. */
void filch_pool_serve(filch_help_request *request);

#endif
