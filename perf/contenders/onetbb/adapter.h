/* oneTBB: parallel_invoke for two tasks, a task_group for more, and parallel_for for loops. */
#ifndef FILCH_PERF_CONTENDERS_ONETBB_ADAPTER_H
#define FILCH_PERF_CONTENDERS_ONETBB_ADAPTER_H

#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_invoke.h>
#include <oneapi/tbb/parallel_sort.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include "perf/host/contender.h"

#define TASK(type, name, ...) typedef type name##_record
#define TASK_RECORD(name) name##_record
#define TASK_SCOPE() tbb::task_group task_scope
#define SPAWN(name, record, ...) task_scope.run([=, spawned_result = (record)] { *spawned_result = name(__VA_ARGS__); })
#define WAIT_FOR_SCOPE() task_scope.wait()
#define SYNC(name, record) (*(record))
#define WANTS_TASKS() true

/* Without one to share, each parallel_invoke makes a context, which adds half to its cost. A task_group keeps its own,
 * since sharing one slows it on several threads. */
extern tbb::task_group_context *shared_context;

/* NOLINTBEGIN(bugprone-macro-parentheses): these arguments are declarators and argument lists. */
#define FORK_JOIN(type, name, spawned, spawned_arguments, called, called_arguments)                        \
  type spawned;                                                                                            \
  type called;                                                                                             \
  tbb::parallel_invoke([&] { spawned = name spawned_arguments; }, [&] { called = name called_arguments; }, \
                       *shared_context)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Null unless there are more workers than cores, which the implicit arena has no room for. */
extern tbb::task_arena *wide_arena;

template <typename Function>
inline void run_in_arena(const Function &function) {
  if (wide_arena == nullptr) return function();
  wide_arena->execute(function);
}

template <typename Partitioner>
inline void partitioned_loop(size_t count, loop_body body, void *context) {
  using range = tbb::blocked_range<size_t>;
  const auto run_chunk = [=](const range &chunk) { body(chunk.begin(), chunk.end(), context); };
  run_in_arena([&] { tbb::parallel_for(range(0, count), run_chunk, Partitioner()); });
}

inline void run_tasks(task_root function, void *context) {
  run_in_arena([=] { function(context); });
}

inline void even_loop(size_t count, loop_body body, void *context) {
  partitioned_loop<tbb::static_partitioner>(count, body, context);
}

inline void uneven_loop(size_t count, loop_body body, void *context) {
  partitioned_loop<tbb::auto_partitioner>(count, body, context);
}

using tbb::task_group;
#define GROUP_SPAWN(group, task, value)    \
  (group)->run([saved = uint64_t{value}] { \
    uint64_t copy = saved;                 \
    task(&copy);                           \
  })

inline void group_begin(task_group * /*group*/) {}
inline void group_wait(task_group *group) { group->wait(); }

inline void sort_keys(uint64_t *keys, size_t count, key_comparator compare) {
  const auto precedes = [=](const uint64_t &left, const uint64_t &right) {
    return compare(&left, &right, nullptr) < 0;
  };
  run_in_arena([&] { tbb::parallel_sort(keys, keys + count, precedes); });
}

#endif
