/* Small things that the pool examples share. */
#ifndef FILCH_EXAMPLES_SUPPORT_POOLS_H
#define FILCH_EXAMPLES_SUPPORT_POOLS_H

#include <filch/filch.h>
#include <time.h>

#include "examples/support/command.h"

static inline void check(filch_status status) {
  if (status != FILCH_OK) fail("%s", filch_status_string(status));
}

/* Stands in for a disk or a network. */
static inline void wait_ms(uint64_t ms) {
  nanosleep(&(struct timespec){.tv_sec = (time_t)(ms / 1000), .tv_nsec = (long)(ms % 1000 * 1000000)}, NULL);
}

static inline double seconds_since(filch_deadline start) { return (double)(filch_deadline_after(0) - start) * 1e-9; }

/* Waits for every job, destroys the pool, and gives its last snapshot. */
static inline filch_pool_stats finish_pool(filch_pool *pool) {
  filch_pool_stats stats;
  check(filch_pool_wait(pool));
  check(filch_pool_snapshot(pool, &stats));
  check(filch_pool_destroy(pool));
  return stats;
}

#endif
