/** @file
 * Explicit runtimes. Programs that are content with the default runtime need nothing from here.
 */
#ifndef FILCH_RUNTIME_H
#define FILCH_RUNTIME_H

#include <filch/status.h>
#include <filch/task.h>

FILCH_DETAIL_BEGIN_C

/** The most workers in one runtime. */
#define FILCH_MAX_WORKERS 4096
/** As a number of workers: one for each hardware thread that is allowed or listed, up to the quota. */
#define FILCH_ALL_CPUS (SIZE_MAX / 2)
/** The most outside threads in one runtime at once. */
#define FILCH_MAX_CALLERS 1024
/** The smallest worker stack, in bytes. */
#define FILCH_MIN_STACK_SIZE 65536
/** The largest worker stack, in bytes. */
#define FILCH_MAX_STACK_SIZE (UINT64_C(64) << 30)

/** A set of workers. Work never moves from one runtime to another. */
typedef struct filch_runtime filch_runtime;

/** Whether the runtime's threads are bound to cores. A caller never is. */
typedef enum filch_pinning {
  FILCH_PIN_AUTO = 0, /**< Pin when there is exactly one worker for each allowed core, or for each listed CPU. */
  FILCH_PIN_ON = 1,   /**< Pin, sharing cores if there are more workers than cores. */
  FILCH_PIN_OFF = 2   /**< Let the threads float over the allowed or listed CPUs. */
} filch_pinning;

/** Runs on one of the runtime's threads, and is given its filch_worker_index(). */
typedef void (*filch_worker_hook)(size_t worker_index, void *context);

/** Zero means the default in every field. */
typedef struct filch_runtime_config {
  size_t workers;        /**< Counts the caller. Default: the allowed cores or listed CPUs, up to the quota. */
  const int *cpus;       /**< CPU numbers, as `taskset` has them. Default: all that the process may use. */
  size_t cpu_count;      /**< The length of `cpus`. */
  filch_pinning pinning; /**< Default: FILCH_PIN_AUTO. */
  int fenced;            /**< If non-zero, never call `membarrier`, at the price of fences in each spawn. */
  size_t stack_size;     /**< Bytes, committed lazily. Default: `ulimit -s` within 64 MiB to 1 GiB, if that fits. */
  filch_worker_hook on_worker_start; /**< Runs before the thread takes any work. */
  filch_worker_hook on_worker_stop;  /**< Runs before the thread ends. */
  void *hook_context;                /**< Passed to both hooks. */
} filch_runtime_config;

/** filch_runtime_create() for language bindings: `config_size` is the size of the config as the caller knows it. */
FILCH_DETAIL_API filch_status filch_runtime_create_sized(const filch_runtime_config *config, size_t config_size,
                                                         filch_runtime **runtime);

/** Starts `workers - 1` threads. A null config means the defaults. On failure `*runtime` is null. */
static inline filch_status filch_runtime_create(const filch_runtime_config *config, filch_runtime **runtime) {
  return filch_runtime_create_sized(config, sizeof *config, runtime);
}

/** Calls the function on this thread, which joins the runtime as a worker meanwhile. Calls may nest and overlap.
 * A spawn is synced on the same side of this call as it was made. */
FILCH_DETAIL_API filch_status filch_runtime_run(filch_runtime *runtime, filch_function function, void *context);

/** Joins the threads and frees the runtime; or, while any thread is inside it, returns FILCH_IN_USE. Accepts null. */
FILCH_DETAIL_API filch_status filch_runtime_destroy(filch_runtime *runtime);

/** Describes the machine and where the workers sit, for people to read. A null runtime means the caller's current one.
 * Like `snprintf`, it truncates to `size` and returns the whole length. It first waits until all threads have started.
 */
FILCH_DETAIL_API size_t filch_runtime_describe(const filch_runtime *runtime, char *text, size_t size);

FILCH_DETAIL_END_C

#endif
