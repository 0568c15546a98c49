/* A filch pool, with its default bound and policy. */
#ifndef FILCH_PERF_CONTENDERS_FILCH_POOL_ADAPTER_H
#define FILCH_PERF_CONTENDERS_FILCH_POOL_ADAPTER_H

#include <filch/pool.h>

#include "perf/host/pool_contender.h"

extern filch_pool *pool;

#endif
