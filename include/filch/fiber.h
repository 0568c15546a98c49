/** @file
 * Fibers: jobs with stacks of their own, thousands of which can wait on a few workers. Link `filch::fiber`.
 *
 * The waits here, those of a channel, waits for a future and waits for room in another pool suspend a fiber, and free
 * its worker. Except for starts and submits, they may also yield when they need not wait, unless their deadline is 0.
 * In a group's task, a stolen task or a job that the fiber runs itself, they hold the thread, as any other blocking
 * call does. On an ordinary thread they all simply block. A fiber that has started stays on its thread, but its
 * filch_worker_index() and filch_slot() may change whenever it suspends.
 *
 * After filch_future_cancel() or filch_pool_shutdown_now(), the waits on a fiber's own stack return FILCH_INTERRUPTED.
 * Only its first wait for a future does, so that it can still wait for the work that it started.
 */
#ifndef FILCH_FIBER_H
#define FILCH_FIBER_H

#include <filch/channel.h>
#include <filch/pool.h>

FILCH_DETAIL_BEGIN_C

/** Zero means the default in every field. */
typedef struct filch_fiber_config {
  size_t max_fibers; /**< The most that are alive at once, queued ones included. Default: 30,000. */
  size_t stack_size; /**< Bytes, committed lazily, from FILCH_MIN_STACK_SIZE. Default: 256 KiB. */
} filch_fiber_config;

/** filch_fiber_configure() for language bindings: `config_size` is the size of the config as the caller knows it. */
FILCH_DETAIL_API filch_status filch_fiber_configure_sized(filch_pool *pool, const filch_fiber_config *config,
                                                          size_t config_size);

/** Optional. It comes once, before the pool's first fiber, or else returns FILCH_IN_USE. */
static inline filch_status filch_fiber_configure(filch_pool *pool, const filch_fiber_config *config) {
  return filch_fiber_configure_sized(pool, config, sizeof *config);
}

/** filch_fiber_start_with() for language bindings: `options_size` is the size of the options as the caller knows it. */
FILCH_DETAIL_API filch_status filch_fiber_start_sized(filch_pool *pool, filch_job job, void *argument,
                                                      const filch_job_options *options, size_t options_size,
                                                      filch_future **future);

/** As filch_pool_submit_with(), but the job runs as a fiber, and FILCH_FULL_CALLER_RUNS acts as FILCH_FULL_BLOCK.
 *
 * At `max_fibers` it waits for one to end. It returns FILCH_TOO_MANY_FIBERS instead if the policy or `never_wait` rules
 * out waiting, or if the caller is a plain job of the pool. It may also return FILCH_NO_STACK, FILCH_NO_THREAD or
 * FILCH_NO_DESCRIPTOR. */
static inline filch_status filch_fiber_start_with(filch_pool *pool, filch_job job, void *argument,
                                                  const filch_job_options *options, filch_future **future) {
  return filch_fiber_start_sized(pool, job, argument, options, sizeof *options, future);
}

/** The same with the default options. `future` may be null, to do without one. */
static inline filch_status filch_fiber_start(filch_pool *pool, filch_job job, void *argument, filch_future **future) {
  return filch_fiber_start_with(pool, job, argument, NULL, future);
}

/** Returns FILCH_OK after at least this many nanoseconds, or FILCH_INTERRUPTED. */
FILCH_DETAIL_API filch_status filch_fiber_sleep(int64_t nanoseconds);

/** Gives other fibers and jobs a turn. Returns FILCH_OK or FILCH_INTERRUPTED. */
FILCH_DETAIL_API filch_status filch_fiber_yield(void);

/** Returns FILCH_OK once `poll` would report the descriptor, given these events, such as `POLLIN`. Otherwise it returns
 * FILCH_TIMED_OUT, FILCH_INTERRUPTED, FILCH_BAD_DESCRIPTOR, FILCH_NO_DESCRIPTOR or FILCH_NO_MEMORY. Keep the descriptor
 * open meanwhile. */
FILCH_DETAIL_API filch_status filch_fiber_wait_fd(int descriptor, short events, filch_deadline deadline);

FILCH_DETAIL_END_C

#endif
