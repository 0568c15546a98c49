/* OpenMP, with each compiler's own runtime: libgomp under gcc, and libomp under clang. */
#ifndef FILCH_PERF_CONTENDERS_OPENMP_ADAPTER_H
#define FILCH_PERF_CONTENDERS_OPENMP_ADAPTER_H

#include <omp.h>

#include "perf/host/contender.h"

#define TASK(type, name, ...) typedef type name##_record
#define TASK_RECORD(name) name##_record
#define TASK_SCOPE() (void)0
#define SPAWN(name, record, ...)                             \
  do {                                                       \
    name##_record *const spawned_result = (record);          \
    _Pragma("omp task") *spawned_result = name(__VA_ARGS__); \
  } while (0)
#define WAIT_FOR_SCOPE() _Pragma("omp taskwait")
#define SYNC(name, record) (*(record))
#define WANTS_TASKS() 1

static inline void run_tasks(task_root function, void *context) {
#pragma omp parallel
#pragma omp single nowait
  function(context);
}

/* The static schedule, with one call of the body for each thread's share. */
static inline void even_loop(size_t count, loop_body body, void *context) {
#pragma omp parallel
  {
    const size_t threads = (size_t)omp_get_num_threads();
    const size_t thread = (size_t)omp_get_thread_num();
    body(count * thread / threads, count * (thread + 1) / threads, context);
  }
}

static inline void uneven_loop(size_t count, loop_body body, void *context) {
#pragma omp parallel for schedule(dynamic)
  for (size_t i = 0; i < count; i++) body(i, i + 1, context);
}

/* The plain pragmas. */
#define PRAGMA(text) _Pragma(#text)
#define LOOP(name, ...) struct name
#define FOR(name, begin, end, ...) \
  PRAGMA(omp parallel for) for (int each = (begin); each < (end); each++) name(each, __VA_ARGS__)
#define SUMMAND(name, ...) struct name
#define ADD_UP(total, name, begin, end, ...) \
  PRAGMA(omp parallel for reduction(+ : total)) for (int each = (begin); each < (end); each++) (total) += name(each, __VA_ARGS__)

typedef char task_group;
#define GROUP_SPAWN_AFTER(group, ...) spawn_after(__VA_ARGS__)

static inline void spawn_after(int (*task)(void *args), uint64_t value, const void *first_read, const void *second_read,
                               const void *written) {
  __attribute__((unused)) const char *const keys[] = {first_read, second_read, written};
#pragma omp task depend(in : keys[0][0], keys[1][0]) depend(inout : keys[2][0]) firstprivate(task, value)
  (void)task(&value);
}

static inline void group_begin(const task_group *group) { (void)group; }

static inline void group_wait(const task_group *group) {
  (void)group;
#pragma omp taskwait
}

#endif
