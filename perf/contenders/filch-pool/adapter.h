/* A filch pool, with its default bound and policy. */
#ifndef FILCH_PERF_CONTENDERS_FILCH_POOL_ADAPTER_H
#define FILCH_PERF_CONTENDERS_FILCH_POOL_ADAPTER_H

#include "perf/host/pool_contender.h"

#endif
