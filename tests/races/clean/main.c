/* Correct programs, which must run as they do without the finder, and have no reports. It exits with 7. */
#include "tests/races/clean/parts.h"

static void call_each(size_t begin, size_t end, void *body) {
  for (size_t i = begin; i < end; i++) (*(void (**)(size_t))body)(i);
}

void for_each(size_t count, void (*body)(size_t)) { filch_parallel_for(0, count, 0, call_each, &body); }

int main(void) {
  make_locks();
  run_long_loop();
  for_each(COUNT, reuse_memory);
  for_each(COUNT, touch_neighbours);
  for_each(COUNT, use_thread_locals);
  for_each(COUNT, use_locks);
  for_each(COUNT, let_last_one_sum);
  spawn_under_lock();
  handle_signals();
  use_scratch(NULL);
  for (size_t workers = 1; workers <= 3; workers++) {
    filch_runtime *runtime = NULL;
    CHECK(filch_runtime_create(&(filch_runtime_config){.workers = workers}, &runtime) == FILCH_OK);
    CHECK(filch_runtime_run(runtime, use_scratch, NULL) == FILCH_OK && filch_runtime_destroy(runtime) == FILCH_OK);
  }
  for_each(2, use_algorithms);
  use_chain();
  use_pool();
  share_group_with_thread();
  return 7;
}
