/** @file
 * What the scheduler has done. Counting is always on, and costs spawn and sync nothing.
 */
#ifndef FILCH_COUNTERS_H
#define FILCH_COUNTERS_H

#include <filch/runtime.h>

FILCH_DETAIL_BEGIN_C

/** Totals since the runtime started. Subtract two readings to measure a region. */
typedef struct filch_counters {
  uint64_t steals;        /**< Pieces of work taken from another thread. */
  uint64_t failed_steals; /**< Rounds of looking that found nothing to take. */
  uint64_t sleeps;        /**< Times that an idle worker or a joiner went to sleep. */
  uint64_t wakeups;       /**< Times that one thread woke another. */
  uint64_t heavy_fences;  /**< Calls of `membarrier`, made to take tasks from a thread that was busy or blocked. */
} filch_counters;

/** filch_counters_read() for language bindings: `size` is the size of the struct as the caller knows it. */
FILCH_DETAIL_API void filch_counters_read_sized(const filch_runtime *runtime, filch_counters *counters, size_t size);

/** A null runtime means the caller's current one. */
static inline filch_counters filch_counters_read(const filch_runtime *runtime) {
  filch_counters counters;
  filch_counters_read_sized(runtime, &counters, sizeof counters);
  return counters;
}

FILCH_DETAIL_END_C

#endif
