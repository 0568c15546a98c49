/* pthreadpool, which has loops and no tasks. */
#ifndef FILCH_PERF_CONTENDERS_PTHREADPOOL_ADAPTER_H
#define FILCH_PERF_CONTENDERS_PTHREADPOOL_ADAPTER_H

#include <pthreadpool.h>

#include "perf/host/contender.h"

extern pthreadpool_t shared_pool;

typedef struct loop_call {
  loop_body body;
  void *context;
} loop_call;

static inline void run_tile(void *argument, size_t begin, size_t length) {
  const loop_call *const call = argument;
  call->body(begin, begin + length, call->context);
}

static inline void run_item(void *argument, size_t index) { run_tile(argument, index, 1); }

/* One tile for each thread. */
static inline void even_loop(size_t count, loop_body body, void *context) {
  const size_t threads = pthreadpool_get_threads_count(shared_pool);
  loop_call call = {body, context};
  pthreadpool_parallelize_1d_tile_1d(shared_pool, run_tile, &call, count, (count + threads - 1) / threads, 0);
}

/* Single items, which idle threads steal. */
static inline void uneven_loop(size_t count, loop_body body, void *context) {
  loop_call call = {body, context};
  pthreadpool_parallelize_1d(shared_pool, run_item, &call, count, 0);
}

#endif
