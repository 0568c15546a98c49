#ifndef FILCH_POOL_SIZING_H
#define FILCH_POOL_SIZING_H

#include "runtime/platform/placement.h"

/* How many workers such a placement would have. */
filch_status filch_pool_count_workers(const filch_placement_request *request, size_t *workers);

#endif
