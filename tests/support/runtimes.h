/* Runs test code inside runtimes of chosen shapes. */
#ifndef FILCH_TESTS_SUPPORT_RUNTIMES_H
#define FILCH_TESTS_SUPPORT_RUNTIMES_H

#include <criterion/criterion.h>
#include <filch/filch.h>

static inline filch_runtime *create_runtime(filch_runtime_config config) {
  filch_runtime *runtime = NULL;
  cr_assert_eq(filch_runtime_create(&config, &runtime), FILCH_OK);
  return runtime;
}

/* The function runs on the test's own thread, so it may assert; the tasks that it spawns may not. Returns the runtime's
 * counters, with which a test proves that something was stolen. */
static inline filch_counters run_with_config(filch_runtime_config config, filch_function function, void *context) {
  filch_runtime *const runtime = create_runtime(config);
  cr_assert_eq(filch_runtime_run(runtime, function, context), FILCH_OK);
  const filch_counters counters = filch_counters_read(runtime);
  cr_assert_eq(filch_runtime_destroy(runtime), FILCH_OK);
  return counters;
}

static inline filch_counters run_on_workers(size_t workers, filch_function function, void *context) {
  return run_with_config((filch_runtime_config){.workers = workers}, function, context);
}

/* From `fewest` to 64 workers, in both fence modes. */
static inline void run_on_each_shape(size_t fewest, filch_function function, void *context) {
  static const filch_runtime_config shapes[] = {{.workers = 1}, {.workers = 2}, {.workers = 2, .fenced = 1},
                                                {.workers = 3}, {.workers = 8}, {.workers = 8, .fenced = 1},
                                                {.workers = 64}};
  for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
    if (shapes[i].workers >= fewest) (void)run_with_config(shapes[i], function, context);
  }
}

#endif
