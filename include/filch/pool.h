/** @file
 * Pools: independent jobs, with a bounded queue, on threads of their own.
 *
 * Every accepted job ends exactly once: it runs, or it is discarded or cancelled and its clean-up runs. A job that is
 * refused, with any status but FILCH_OK, is still the caller's, and nothing is called for it. A job sees its
 * submitter's filch_context_get() and floating-point mode. Its spawns and loops use its pool's workers, or the
 * submitter's runtime if the submitter runs it.
 *
 * Any thread may call these functions, and no callback runs under a lock. In the child of a fork, an inherited pool
 * gives FILCH_FORKED.
 */
#ifndef FILCH_POOL_H
#define FILCH_POOL_H

#include <filch/future.h>
#include <filch/runtime.h>

FILCH_DETAIL_BEGIN_C

/** A queue and its workers. Pools share nothing with each other, or with the default runtime. */
typedef struct filch_pool filch_pool;

/** Returns 0, or an error of the user's own. Results travel through the argument. */
typedef int (*filch_job)(void *argument);

/** What becomes of a job that finds the queue full, and no worker free for it. */
typedef enum filch_full_policy {
  FILCH_FULL_BLOCK = 0,         /**< The submitter waits. A job of the same pool does not: it passes the bound. */
  FILCH_FULL_REJECT = 1,        /**< It is refused, with FILCH_REJECTED. */
  FILCH_FULL_CALLER_RUNS = 2,   /**< The submitter runs it, before the call returns. */
  FILCH_FULL_DISCARD = 3,       /**< It is accepted, and discarded. */
  FILCH_FULL_DISCARD_OLDEST = 4 /**< The oldest job of the lowest priority is discarded. That may be the new one. */
} filch_full_policy;

/** The `queue_capacity` of a queue that is never full. */
#define FILCH_UNBOUNDED SIZE_MAX

/** Zero means the default in every field. */
typedef struct filch_pool_config {
  size_t workers;              /**< Threads; the submitter is not one. Default: the allowed cores, or 1 if elastic. */
  size_t queue_capacity;       /**< The most jobs that wait; running ones do not count. Default: 1024. */
  filch_full_policy when_full; /**< Default: FILCH_FULL_BLOCK. */
  int timing;                  /**< If non-zero, fill the snapshot's histograms, for three clock reads a job. */

  size_t max_workers; /**< Makes the pool elastic: work that finds no idle thread starts one, up to this many. */
  int64_t idle_ns;    /**< Threads beyond `workers` retire after this long without work. Default: a minute. */
  int lazy_start;     /**< If non-zero, start one worker at first, and the other `workers` as they are needed. */

  const int *cpus;       /**< The CPUs to use. This and the next four mean the same as in a runtime. */
  size_t cpu_count;      /**< The length of `cpus`. */
  filch_pinning pinning; /**< Default: float, unless `cpus` lists one CPU for each of the most workers. */
  int fenced;            /**< If non-zero, never call `membarrier`. */
  size_t stack_size;     /**< Bytes for each worker. */

  void (*before_job)(void *argument, void *context);           /**< Runs just before each job, on its thread. */
  void (*after_job)(void *argument, int error, void *context); /**< Runs just after it, with what it returned. */
  void (*on_error)(void *argument, int error, void *context);  /**< Runs next, if it failed and has no future. */
  void *hook_context;                                          /**< Passed to all three. */
} filch_pool_config;

/** filch_pool_create() for language bindings: `config_size` is the size of the config as the caller knows it. */
FILCH_DETAIL_API filch_status filch_pool_create_sized(const filch_pool_config *config, size_t config_size,
                                                      filch_pool **pool);

/** A null config means the defaults. On failure `*pool` is null. */
static inline filch_status filch_pool_create(const filch_pool_config *config, filch_pool **pool) {
  return filch_pool_create_sized(config, sizeof *config, pool);
}

/** Sets `*workers` to cores x utilisation x (1 + wait / compute), rounded, and from 1 to FILCH_MAX_WORKERS. The two
 * times are those of a typical job, in any one unit. 0 cores means all that are allowed. */
FILCH_DETAIL_API filch_status filch_pool_suggest_workers(size_t cores, double utilisation, double wait, double compute,
                                                         size_t *workers);

/* ---- Submitting ---- */

/** Higher priorities start first, but a priority that has been passed over 16 times gets the next turn or so. */
typedef enum filch_priority {
  FILCH_PRIORITY_LOW = -1,   /**< For background work. */
  FILCH_PRIORITY_NORMAL = 0, /**< The default. */
  FILCH_PRIORITY_HIGH = 1    /**< For urgent work. */
} filch_priority;

/** Zero means the default in every field. */
typedef struct filch_job_options {
  filch_priority priority; /**< Jobs of one priority start in the order in which they were accepted. */
  int never_wait;          /**< If non-zero, return FILCH_REJECTED rather than block or run the job on the caller. */
  filch_deadline deadline; /**< Stop waiting for room at this time, with FILCH_TIMED_OUT. Here 0 means never. */
  filch_function clean_up; /**< Gets the job's argument in the job's stead, if that is discarded or cancelled. */
} filch_job_options;

/** filch_pool_submit_with() for language bindings: `options_size` is the size of the options as the caller knows it. */
FILCH_DETAIL_API filch_status filch_pool_submit_sized(filch_pool *pool, filch_job job, void *argument,
                                                      const filch_job_options *options, size_t options_size,
                                                      filch_future **future);

/** Queues the job. The options may be null, and so may `future`, to do without one. On failure `*future` is null.
 * A fiber that waits for room suspends, and may get FILCH_INTERRUPTED. */
static inline filch_status filch_pool_submit_with(filch_pool *pool, filch_job job, void *argument,
                                                  const filch_job_options *options, filch_future **future) {
  return filch_pool_submit_sized(pool, job, argument, options, sizeof *options, future);
}

/** Queues the job, and gives a future that the caller must release. */
static inline filch_status filch_pool_submit(filch_pool *pool, filch_job job, void *argument, filch_future **future) {
  return filch_pool_submit_with(pool, job, argument, NULL, future);
}

/** Queues the job without a future. If it fails, that is counted, and `on_error` is told. */
static inline filch_status filch_pool_execute(filch_pool *pool, filch_job job, void *argument) {
  return filch_pool_submit_with(pool, job, argument, NULL, NULL);
}

/** Is given each item's outcome and error, as a future gives them. Returns non-zero to abandon the rest. */
typedef int (*filch_map_receiver)(size_t index, filch_status outcome, int error, void *context);

/** Runs the job on the address of each of `count` items, and calls `receive`, which may be null, for each in order on
 * this thread. It keeps only about a queue's worth in flight, and no item is turned away, whatever the policy.
 *
 * Returns FILCH_OK, or the first other outcome; a failed item does not stop the others. It ends early with
 * FILCH_CANCELLED if `receive` asks, or with the status of a refused submit. Every item that was accepted is received,
 * and nothing still runs on return. `receive` must not destroy the pool. */
FILCH_DETAIL_API filch_status filch_pool_map(filch_pool *pool, filch_job job, void *items, size_t count,
                                             size_t item_size, filch_map_receiver receive, void *context);

/* ---- Waiting and shutting down. From the pool's own jobs and callbacks, waits give FILCH_WOULD_DEADLOCK. ---- */

/** Waits for a moment at which every accepted job has ended, with its hooks and callbacks. */
FILCH_DETAIL_API filch_status filch_pool_wait(filch_pool *pool);

/** The same, or FILCH_TIMED_OUT. filch_pool_stragglers() then says what is left. */
FILCH_DETAIL_API filch_status filch_pool_wait_until(filch_pool *pool, filch_deadline deadline);

/** Refuses further jobs, also those of blocked submitters, with FILCH_SHUT_DOWN. Accepted jobs still run. */
FILCH_DETAIL_API filch_status filch_pool_shutdown(filch_pool *pool);

/** Shuts down, cancels every queued job, and raises the stop flag. It does not wait for running jobs. */
FILCH_DETAIL_API filch_status filch_pool_shutdown_now(filch_pool *pool);

/** The stop flag, which a long job should poll. Once filch_pool_shutdown_now() has raised it, it stays up. */
FILCH_DETAIL_API bool filch_pool_should_stop(const filch_pool *pool);

/** Shuts down, waits, joins the workers and frees the pool. Threads that are blocked in it return first; no new call
 * may begin, except from its jobs. Accepts null. */
FILCH_DETAIL_API filch_status filch_pool_destroy(filch_pool *pool);

/* ---- Looking inside ---- */

/** Bucket i of a histogram counts times from 2^i up to 2^(i+1) nanoseconds. The first and last are open-ended. */
#define FILCH_POOL_BUCKETS 40

/** One moment of a pool. Always, submitted = queued + active + completed + failed + discarded + cancelled. */
typedef struct filch_pool_stats {
  size_t threads;     /**< Workers that have started and not retired. */
  size_t active;      /**< Jobs that have left the queue and not ended. Waiting parents and callers' jobs count. */
  size_t queued;      /**< Jobs in the queue. */
  size_t peak_queued; /**< The most that there have been. */
  size_t blocked;     /**< Submitters that are waiting for room, or for a fiber to end. */

  uint64_t submitted;  /**< Jobs accepted. */
  uint64_t completed;  /**< Jobs that returned 0. This and the next three may rise just after the future is ready. */
  uint64_t failed;     /**< Jobs that returned an error. */
  uint64_t discarded;  /**< Jobs dropped by a discard policy. */
  uint64_t cancelled;  /**< Jobs dropped by filch_future_cancel() or filch_pool_shutdown_now(). */
  uint64_t rejected;   /**< Submits that returned FILCH_REJECTED, FILCH_TIMED_OUT or FILCH_TOO_MANY_FIBERS. */
  uint64_t caller_ran; /**< Jobs that their submitter ran, because the queue was full. */
  uint64_t overflowed; /**< Jobs that the pool's own jobs queued beyond the bound. */

  uint64_t queue_wait[FILCH_POOL_BUCKETS]; /**< From acceptance to start, of jobs that have run. Needs `timing`. */
  uint64_t run_time[FILCH_POOL_BUCKETS];   /**< From start to return. Likewise. */
} filch_pool_stats;

/** filch_pool_snapshot() for language bindings: `size` is the size of the struct as the caller knows it. */
FILCH_DETAIL_API filch_status filch_pool_snapshot_sized(filch_pool *pool, filch_pool_stats *stats, size_t size);

/** Takes a short time for each worker, whatever the pool holds. */
static inline filch_status filch_pool_snapshot(filch_pool *pool, filch_pool_stats *stats) {
  return filch_pool_snapshot_sized(pool, stats, sizeof *stats);
}

/** A job that had not ended. It may have by now, so its argument may no longer be valid. */
typedef struct filch_straggler {
  filch_job job;  /**< As it was submitted. */
  void *argument; /**< Likewise. */
  bool is_active; /**< It has left the queue. */
} filch_straggler;

/** filch_pool_stragglers() for language bindings: `size` is the size of one element as the caller knows it. */
FILCH_DETAIL_API filch_status filch_pool_stragglers_sized(filch_pool *pool, filch_straggler *stragglers, size_t size,
                                                          size_t capacity, size_t *count);

/** Sets `*count` to the number of jobs that have not ended, and lists up to `capacity` of them, active ones first. */
static inline filch_status filch_pool_stragglers(filch_pool *pool, filch_straggler *stragglers, size_t capacity,
                                                 size_t *count) {
  return filch_pool_stragglers_sized(pool, stragglers, sizeof *stragglers, capacity, count);
}

FILCH_DETAIL_END_C

#endif
