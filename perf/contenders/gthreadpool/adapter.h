/* GLib's GThreadPool, with threads of its own. Its queue has no bound. */
#ifndef FILCH_PERF_CONTENDERS_GTHREADPOOL_ADAPTER_H
#define FILCH_PERF_CONTENDERS_GTHREADPOOL_ADAPTER_H

#include "perf/host/pool_contender.h"

#endif
