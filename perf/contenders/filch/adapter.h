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

#define LOOP(name, ...) FILCH_LOOP(name, int, __VA_ARGS__)
#define FOR filch_for
#define SUMMAND(name, ...) FILCH_REDUCTION(double, name, FILCH_SUM, int, __VA_ARGS__)
#define ADD_UP(total, name, begin, end, ...) total = filch_reduce(name, begin, end, total, __VA_ARGS__)

typedef filch_group task_group;
#define GROUP_SPAWN(group, task, value) filch_group_spawn(group, task, &(uint64_t){value}, sizeof(uint64_t))
#define GROUP_SPAWN_AFTER(group, task, value, first_read, second_read, written) \
  filch_group_spawn_after(                                                      \
      group, task, &(uint64_t){value}, sizeof(uint64_t),                        \
      (filch_access[]){{first_read, FILCH_READS}, {second_read, FILCH_READS}, {written, FILCH_WRITES}}, 3)

static inline void group_begin(task_group *group) { filch_group_init(group); }
static inline void group_wait(task_group *group) { (void)filch_group_wait(group, NULL); }

/* The kernel checks the order, which a failure would leave wrong. */
static inline void sort_keys(uint64_t *keys, size_t count, key_comparator compare) {
  (void)filch_parallel_sort(keys, count, sizeof *keys, compare, NULL);
}

static inline size_t find_first(size_t count, index_test test, void *context) {
  size_t found = count;
  (void)filch_parallel_try(0, count, FILCH_AUTO_GRAIN, test, context, &found, NULL);
  return found;
}

#endif
