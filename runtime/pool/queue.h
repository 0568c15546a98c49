/* The queue of jobs: a ring for each priority, under one bound. Submitters hold the tail lock and workers the head
 * lock, so they do not contend. Whoever needs both takes the tail lock first.
 *
 * One lock passes too few jobs for many workers. So a worker that finds a backlog of plain first-in, first-out jobs
 * opens it as a batch, from which any worker claims the next job by one atomic addition. Whatever else happens at the
 * head closes the batch first. */
#ifndef FILCH_POOL_QUEUE_H
#define FILCH_POOL_QUEUE_H

#include "runtime/platform/lock.h"
#include "runtime/platform/spinlock.h"
#include "runtime/pool/fiber_hooks.h"
#include "runtime/pool/priority_ring.h"
#include "runtime/pool/tuning.h"

enum { FILCH_PRIORITIES = FILCH_PRIORITY_HIGH - FILCH_PRIORITY_LOW + 1 };

/* A worker holds its lock from a claim until it has copied the job, so others can wait for the slot to be free. */
typedef struct filch_consumer {
  alignas(FILCH_CACHE_LINE) filch_spinlock lock;
} filch_consumer;

/* Jobs are numbered, modulo 2^32, in the order in which they leave the queue. */
typedef struct filch_queue {
  filch_priority_ring rings[FILCH_PRIORITIES]; /* Lowest first. */

  alignas(FILCH_CACHE_LINE) filch_consumer *consumers; /* By worker index. Constant. */
  _Atomic uint32_t consumer_count;                     /* The later ones have never had a thread. It only grows. */
  uint32_t batch_offset; /* From a job's number to its index in the ring. Written while nobody is claiming. */
  bool has_priorities;   /* False only if all jobs are in the normal ring. Written under both locks. */

  alignas(FILCH_CACHE_LINE) filch_lock tail_lock;
  _Atomic uint64_t pushed; /* Written under the tail lock, like the next two. */
  uint32_t removed_seen;
  uint32_t peak;

  alignas(FILCH_CACHE_LINE) filch_lock head_lock;
  /* The next job's number in the high half, and the number at which the batch ends in the low half. A claim that comes
   * too late leaves the first beyond the second, which means the same as their being equal: there is no batch. */
  _Atomic uint64_t batch;
  uint32_t batch_start; /* Under the head lock, like the rest. While a batch is open, the ring's head stays here. */
  bool is_batch_open;
  bool has_had_batch; /* Since the submitters last waited for the consumers. */
} filch_queue;

/* The queue starts zeroed. False if there is no memory. */
bool filch_queue_init(filch_queue *queue, uint32_t most_consumers);
void filch_queue_destroy(filch_queue *queue);

static inline filch_priority_ring *filch_queue_ring(filch_queue *queue, filch_priority priority) {
  return &queue->rings[priority - FILCH_PRIORITY_LOW];
}

static inline uint32_t filch_queue_consumer_count(const filch_queue *queue) {
  return atomic_load_explicit(&queue->consumer_count, memory_order_acquire); /* Pairs with a thread's start. */
}

static inline int32_t filch_batch_length(uint64_t batch) {
  return (int32_t)((uint32_t)batch - (uint32_t)(batch >> 32));
}

static inline uint32_t filch_batch_removed(uint64_t batch) {
  return (uint32_t)(filch_batch_length(batch) > 0 ? batch >> 32 : batch);
}

/* How many jobs have left the queue. */
static inline uint32_t filch_queue_removed(const filch_queue *queue) {
  return filch_batch_removed(atomic_load_explicit(&queue->batch, memory_order_acquire)); /* Pairs with claims. */
}

/* Under either lock. It stays exact under both, if no batch is open. */
static inline uint32_t filch_queue_length(const filch_queue *queue) {
  const uint32_t removed = filch_queue_removed(queue);
  return (uint32_t)atomic_load_explicit(&queue->pushed, memory_order_relaxed) - removed;
}

/* ---- Under a consumer's lock, or the head lock ---- */

/* Takes the next job of the batch. After a failure, a worker must not try again until it has seen an open batch. */
static inline bool filch_queue_claim(filch_queue *queue, filch_entry *entry) {
  /* Acquires the batch's jobs, and shows this consumer's lock as held to whoever sees the claim. */
  const uint64_t batch = atomic_fetch_add_explicit(&queue->batch, UINT64_C(1) << 32, memory_order_acq_rel);
  if (filch_batch_length(batch) <= 0) return false;
  const filch_priority_ring *const ring = filch_queue_ring(queue, FILCH_PRIORITY_NORMAL);
  const uint64_t index = (batch >> 32) + queue->batch_offset;
  if (filch_batch_length(batch) > FILCH_PREFETCH_SLOTS) {
    __builtin_prefetch(filch_ring_entry(ring, index + FILCH_PREFETCH_SLOTS));
  }
  *entry = *filch_ring_entry(ring, index);
  return true;
}

/* ---- Under the tail lock ---- */

bool filch_queue_is_full(filch_queue *queue, size_t capacity);

/* Makes sure that the next push to the ring cannot fail. False if there is no memory. It may take the head lock. */
bool filch_queue_reserve(filch_queue *queue, filch_priority_ring *ring);

void filch_queue_push(filch_queue *queue, filch_priority_ring *ring, const filch_entry *entry);

/* ---- Under the head lock ---- */

/* Opens a batch of at most so many jobs, if the backlog suits one. Returns whether a batch is open. */
bool filch_queue_open_batch(filch_queue *queue, uint32_t most);
void filch_queue_close_batch(filch_queue *queue);

bool filch_queue_has_job(filch_queue *queue);

/* Whether the job whose turn it is exists, and is a plain one. */
bool filch_queue_is_plain_job_next(filch_queue *queue);

typedef bool (*filch_fiber_filter)(const filch_fiber *fiber);

/* Takes the job whose turn it is, but only if that is a fiber which the filter accepts. A null filter accepts all. */
bool filch_queue_pop_fiber(filch_queue *queue, filch_fiber_filter accepts, filch_entry *entry);

/* The future of a fiber that was accepted no later than `latest_ns`: the first of the highest priority. Null if there
 * is none. */
filch_future *filch_queue_find_fiber(filch_queue *queue, int64_t latest_ns);

/* Takes the job whose turn it is. False if there is none. */
bool filch_queue_pop(filch_queue *queue, filch_entry *entry);

/* Takes the oldest job of the lowest ring that has one, up to `highest`. False if there is none. */
bool filch_queue_pop_lowest(filch_queue *queue, const filch_priority_ring *highest, filch_entry *entry);

bool filch_queue_holds(filch_queue *queue, const filch_future *future);

/* Takes the future's job out of turn. False if it is not in the queue. */
bool filch_queue_remove(filch_queue *queue, filch_future *future, filch_entry *entry);

/* Whether the next function would free memory. */
bool filch_queue_is_oversized(filch_queue *queue);

/* ---- Under neither ---- */

void filch_queue_shrink(filch_queue *queue);

/* Between these two nothing enters or leaves the queue, and every consumer's lock is held. */
uint32_t filch_queue_freeze(filch_queue *queue);
void filch_queue_thaw(filch_queue *queue, uint32_t consumer_count);

#endif
