/* The work is done by another process, so this one has no runtime. */
#ifndef FILCH_PERF_CONTENDERS_COMPRESSORS_ADAPTER_H
#define FILCH_PERF_CONTENDERS_COMPRESSORS_ADAPTER_H

#include "perf/host/contender.h"

static inline void uneven_loop(size_t count, loop_body body, void *context) { body(0, count, context); }

#endif
