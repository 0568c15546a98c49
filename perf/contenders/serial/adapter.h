/* Plain calls and plain loops. With REAL_CALLS, the compiler may neither inline a task nor turn its call into a loop,
 * which it cannot do to a spawn either. */
#ifndef FILCH_PERF_CONTENDERS_SERIAL_ADAPTER_H
#define FILCH_PERF_CONTENDERS_SERIAL_ADAPTER_H

#include <stdlib.h>

#include "perf/host/contender.h"

#ifdef REAL_CALLS
#define TASK(type, name, ...) \
  typedef type name##_record; \
  static type name(__VA_ARGS__) __attribute__((noinline))
/* An empty side effect after the calls: none of them is in tail position, and none can be merged with another. */
#define WAIT_FOR_SCOPE() __asm__ volatile("")
#else
#define TASK(type, name, ...) typedef type name##_record
#define WAIT_FOR_SCOPE() (void)0
#endif

#define SPAWNS_RUN_FIRST
#define TASK_RECORD(name) name##_record
#define TASK_SCOPE() (void)0
#define SPAWN(name, record, ...) (*(record) = name(__VA_ARGS__))
#define SYNC(name, record) (*(record))
#define WANTS_TASKS() 0

static inline void run_tasks(task_root function, void *context) { function(context); }
static inline void even_loop(size_t count, loop_body body, void *context) { body(0, count, context); }
static inline void uneven_loop(size_t count, loop_body body, void *context) { body(0, count, context); }

#define LOOP(name, ...) struct name
#define FOR(name, begin, end, ...) \
  for (int each = (begin); each < (end); each++) name(each, __VA_ARGS__)
#define SUMMAND(name, ...) struct name
#define ADD_UP(total, name, begin, end, ...) \
  for (int each = (begin); each < (end); each++) (total) += name(each, __VA_ARGS__)

typedef char task_group;
#define GROUP_SPAWN(group, task, value) (void)task(&(uint64_t){value})
#define GROUP_SPAWN_AFTER(group, task, value, first_read, second_read, written) GROUP_SPAWN(group, task, value)

static inline void group_begin(const task_group *group) { (void)group; }
static inline void group_wait(const task_group *group) { (void)group; }

static inline void sort_keys(uint64_t *keys, size_t count, key_comparator compare) {
  qsort_r(keys, count, sizeof *keys, compare, NULL);
}

static inline size_t find_first(size_t count, index_test test, void *context) {
  size_t found = 0;
  while (found < count && test(found, context) == 0) found++;
  return found;
}

#endif
