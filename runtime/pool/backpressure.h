/* Submitters that wait for room. They go in turn, and only those whose turn has come watch the queue. */
#ifndef FILCH_POOL_BACKPRESSURE_H
#define FILCH_POOL_BACKPRESSURE_H

#include "runtime/pool/state.h"

/* The caller holds a reference. Calls `attempt` whenever there may be room or the pool has shut down, until that
 * returns something other than FILCH_PENDING. Returns that, FILCH_TIMED_OUT or FILCH_INTERRUPTED. */
filch_status filch_wait_for_room(filch_pool *pool, filch_deadline deadline, filch_status (*attempt)(void *context),
                                 void *context);

/* ---- Under the head lock ---- */

static inline int32_t filch_room_shortfall(const filch_pool *pool) {
  return (int32_t)(pool->room_wanted_at - filch_queue_removed(&pool->queue));
}

/* How many jobs a batch may hold. The job that makes the wanted room must be taken under the lock, to notify. */
static inline uint32_t filch_jobs_until_room(const filch_pool *pool) {
  const int32_t shortfall = pool->is_room_wanted ? filch_room_shortfall(pool) : 0;
  return shortfall > 0 ? (uint32_t)shortfall - 1 : UINT32_MAX;
}

static inline filch_wakeup filch_notify_if_room(filch_pool *pool) {
  if (!pool->is_room_wanted || filch_room_shortfall(pool) > 0) return (filch_wakeup){0};
  pool->is_room_wanted = false;
  return filch_wait_queue_notify(&pool->submitters);
}

#endif
