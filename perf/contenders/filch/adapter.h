/* filch's default runtime, as a program with no set-up gets it. */
#ifndef FILCH_PERF_CONTENDERS_FILCH_ADAPTER_H
#define FILCH_PERF_CONTENDERS_FILCH_ADAPTER_H

#include <filch/filch.h>

#include "perf/host/contender.h"

#define TASK FILCH_TASK
#define TASK_RECORD filch_task
#define TASK_SCOPE() (void)0
#define SPAWN filch_spawn
#define WAIT_FOR_SCOPE() (void)0
#define SYNC filch_sync
#define WANTS_TASKS filch_wants_tasks

static inline void run_tasks(task_root function, void *context) { function(context); }

static inline void even_loop(size_t count, loop_body body, void *context) {
  filch_parallel_for(0, count, FILCH_AUTO_GRAIN, body, context);
}

static inline void uneven_loop(size_t count, loop_body body, void *context) {
  filch_parallel_for(0, count, FILCH_AUTO_GRAIN, body, context);
}

#endif
