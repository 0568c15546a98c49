/** @file
 * The result of whatever can fail.
 */
#ifndef FILCH_STATUS_H
#define FILCH_STATUS_H

#include <filch/detail/compiler.h>

FILCH_DETAIL_BEGIN_C

/** Values never change, and later releases may add more. */
typedef enum filch_status {
  FILCH_OK = 0,               /**< Success. */
  FILCH_NO_MEMORY = 1,        /**< An allocation failed. */
  FILCH_NO_THREAD = 2,        /**< The system refused a thread or its stack. */
  FILCH_NULL_ARGUMENT = 3,    /**< A required pointer is null. */
  FILCH_BAD_WORKER_COUNT = 4, /**< More workers than FILCH_MAX_WORKERS. */
  FILCH_BAD_CPU = 5,          /**< The CPU list is empty, repeats a CPU, or names one that the process may not use. */
  FILCH_BAD_PINNING = 6,      /**< Not a filch_pinning value. */
  FILCH_BAD_STACK_SIZE = 7,   /**< Outside FILCH_MIN_STACK_SIZE to FILCH_MAX_STACK_SIZE. */
  FILCH_UNKNOWN_OPTION = 8,   /**< The config sets a field that is newer than the library. */
  FILCH_TOO_MANY_CALLERS = 9, /**< FILCH_MAX_CALLERS threads are already inside the runtime. */
  FILCH_IN_USE = 10,          /**< The runtime or channel is in use, or a recording or fibers have already begun. */
  FILCH_FORKED = 11,          /**< The handle was inherited through fork, and its threads were not. */
  FILCH_FAILED = 12,          /**< A callback returned an error of the user's own. */
  FILCH_CANCELLED = 13,       /**< The work was cancelled. */
  FILCH_REJECTED = 14,        /**< The pool's queue, or the channel, is full. */
  FILCH_DISCARDED = 15,       /**< The job was dropped, because the pool's queue was full. */
  FILCH_TIMED_OUT = 16,       /**< The deadline passed. */
  FILCH_PENDING = 17,         /**< The job has not ended yet. */
  FILCH_TOO_LATE = 18,        /**< The job has already started or ended. */
  FILCH_SHUT_DOWN = 19,       /**< The pool accepts no more jobs. */
  FILCH_WOULD_DEADLOCK = 20,  /**< A job or callback would wait for its own end. */
  FILCH_BAD_POLICY = 21,      /**< Not a filch_full_policy value. */
  FILCH_BAD_PRIORITY = 22,    /**< Not a filch_priority value. */
  FILCH_BAD_MAX_WORKERS = 23, /**< A pool's `max_workers` is below its `workers`. */
  FILCH_BAD_IDLE_TIME = 24,   /**< A pool's `idle_ns` is negative. */
  FILCH_BAD_ESTIMATE = 25,    /**< The utilisation, waiting time or computing time is out of range. */
  FILCH_CANNOT_WRITE = 26,    /**< A file could not be written. `errno` has the cause. */
  FILCH_INTERRUPTED = 27,     /**< The calling fiber has been cancelled, or its pool stopped. */
  FILCH_CLOSED = 28,          /**< The channel is closed. */
  FILCH_TOO_MANY_FIBERS = 29, /**< The pool already has its `max_fibers`. */
  FILCH_NO_STACK = 30,        /**< The process is at its limit of mappings or address space. */
  FILCH_NO_DESCRIPTOR = 31,   /**< The process is at its limit of descriptors or epoll watches. */
  FILCH_BAD_DESCRIPTOR = 32,  /**< The file descriptor is not open. */
  FILCH_BAD_CAPACITY = 33,    /**< The capacity or item size of a channel or pipeline is zero. */
  FILCH_BAD_ACCESS = 34,      /**< Not a filch_access_mode value. */
  FILCH_NO_STAGES = 35,       /**< A pipeline has no stages. */
  FILCH_BAD_STAGE_KIND = 36   /**< Not a filch_stage_kind value. */
} filch_status;

/** A static sentence that names the cause. Never null. */
FILCH_DETAIL_API const char *filch_status_string(filch_status status);

FILCH_DETAIL_END_C

#endif
