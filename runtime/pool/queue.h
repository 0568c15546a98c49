/* A ring for each priority, under one bound. Submitters hold the tail lock and workers the head lock, so they do not
 * contend. Whoever needs both takes the tail lock first. */
#ifndef FILCH_POOL_QUEUE_H
#define FILCH_POOL_QUEUE_H

#include "runtime/platform/lock.h"
#include "runtime/pool/priority_ring.h"

enum { FILCH_PRIORITIES = FILCH_PRIORITY_HIGH - FILCH_PRIORITY_LOW + 1 };

/* All zero is an empty queue. */
typedef struct filch_queue {
  filch_priority_ring rings[FILCH_PRIORITIES]; /* Lowest first. */

  alignas(FILCH_CACHE_LINE) filch_lock tail_lock;
  _Atomic uint64_t pushed; /* Written under it, like the next two. */
  uint64_t removed_seen;
  uint64_t peak;

  alignas(FILCH_CACHE_LINE) filch_lock head_lock;
  _Atomic uint64_t removed; /* Written under it, like the next. */
  bool has_priorities;      /* Some ring but the normal one has been used. */
} filch_queue;

void filch_queue_destroy(filch_queue *queue);

static inline filch_priority_ring *filch_queue_ring(filch_queue *queue, filch_priority priority) {
  return &queue->rings[priority - FILCH_PRIORITY_LOW];
}

static inline uint64_t filch_queue_removed(const filch_queue *queue) {
  return atomic_load_explicit(&queue->removed, memory_order_relaxed);
}

/* Under either lock; exact under both. */
static inline uint64_t filch_queue_length(const filch_queue *queue) {
  return atomic_load_explicit(&queue->pushed, memory_order_relaxed) - filch_queue_removed(queue);
}

/* ---- Under the tail lock alone ---- */

bool filch_queue_is_full(filch_queue *queue, size_t capacity);

/* Makes sure that the next push to the ring cannot fail. False if there is no memory. */
bool filch_queue_reserve(filch_queue *queue, filch_priority_ring *ring);

/* Also under both. */
void filch_queue_push(filch_queue *queue, filch_priority_ring *ring, const filch_entry *entry);

/* ---- Under the head lock ---- */

bool filch_queue_is_empty(filch_queue *queue);

/* Takes the job whose turn it is. False if there is none. */
bool filch_queue_pop(filch_queue *queue, filch_entry *entry);

/* Takes the oldest job of the lowest ring that has one, up to `highest`. False if there is none. */
bool filch_queue_pop_lowest(filch_queue *queue, const filch_priority_ring *highest, filch_entry *entry);

/* Takes the future's job out of turn. False if it is not in the queue. */
bool filch_queue_remove(filch_queue *queue, const filch_future *future, filch_entry *entry);

#endif
