#include "adapter.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>

#include <algorithm>

#include "perf/common/stack_size.h"

using tbb::global_control;

tbb::task_arena *wide_arena;
tbb::task_group_context *shared_context;

void adapter_start(uint32_t workers) {
  static const global_control parallelism(global_control::max_allowed_parallelism, workers);
  static const global_control stack_size(global_control::thread_stack_size, CONTENDER_STACK_SIZE);
  static tbb::task_group_context context;
  shared_context = &context;
  if (static_cast<int>(workers) > tbb::info::default_concurrency()) {
    static tbb::task_arena arena(static_cast<int>(workers));
    wide_arena = &arena;
  }
}

uint32_t adapter_worker_count(void) {
  size_t slots = 0;
  run_in_arena([&] { slots = static_cast<size_t>(tbb::this_task_arena::max_concurrency()); });
  return static_cast<uint32_t>(std::min(slots, global_control::active_value(global_control::max_allowed_parallelism)));
}
