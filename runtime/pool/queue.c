#include "runtime/pool/queue.h"

#include <stdlib.h>
#include <string.h>

#include "deque/assertion.h"
#include "deque/race_point.h"
#include "runtime/pool/future.h"

/* Age is counted in turns, which needs no clock. pool.h states the number. */
enum { MOST_PASSED_OVER = 16 };

static filch_priority_ring *normal_ring(filch_queue *queue) { return filch_queue_ring(queue, FILCH_PRIORITY_NORMAL); }

bool filch_queue_init(filch_queue *queue, uint32_t most_consumers) {
  queue->consumers = aligned_alloc(alignof(filch_consumer), most_consumers * sizeof *queue->consumers);
  if (queue->consumers != NULL) memset(queue->consumers, 0, most_consumers * sizeof *queue->consumers);
  return queue->consumers != NULL;
}

void filch_queue_destroy(filch_queue *queue) {
  for (size_t i = 0; i < FILCH_PRIORITIES; i++) free(queue->rings[i].slots);
  free(queue->consumers);
}

/* ---- Batches ---- */

static uint64_t batch_of(uint32_t next, uint32_t end) { return (uint64_t)next << 32 | end; }

/* Afterwards, every job whose claim the caller has seen has been copied out of its slot. */
static void await_consumers(filch_queue *queue) {
  const uint32_t count = filch_queue_consumer_count(queue);
  for (uint32_t i = 0; i < count; i++) filch_spinlock_await_release(&queue->consumers[i].lock);
}

bool filch_queue_open_batch(filch_queue *queue, uint32_t most) {
  if (queue->is_batch_open) return true;
  filch_priority_ring *const ring = normal_ring(queue);
  if (queue->has_priorities || ring->gaps != 0) return false;
  uint64_t backlog = ring->tail_seen - ring->head;
  if (backlog > FILCH_KEPT_SLOTS) backlog = FILCH_KEPT_SLOTS; /* A large ring may shrink between batches. */
  if (backlog < FILCH_SMALLEST_BATCH || most < FILCH_SMALLEST_BATCH) return false;
  const uint32_t start = filch_queue_removed(queue);
  const uint32_t offset = (uint32_t)ring->head - start;
  if (offset != queue->batch_offset) {
    await_consumers(queue);
    queue->batch_offset = offset;
  }
  queue->batch_start = start;
  queue->is_batch_open = queue->has_had_batch = true;
  const uint32_t length = backlog < most ? (uint32_t)backlog : most;
  atomic_store_explicit(&queue->batch, batch_of(start, start + length), memory_order_release); /* Pairs with claims. */
  return true;
}

void filch_queue_close_batch(filch_queue *queue) {
  if (!queue->is_batch_open) return;
  uint64_t batch = atomic_load_explicit(&queue->batch, memory_order_acquire); /* Pairs with claims, like the next. */
  while (filch_batch_length(batch) > 0 &&
         !atomic_compare_exchange_weak_explicit(&queue->batch, &batch,
                                                batch_of((uint32_t)(batch >> 32), (uint32_t)(batch >> 32)),
                                                memory_order_acq_rel, memory_order_acquire)) {
  }
  normal_ring(queue)->head += filch_batch_removed(batch) - queue->batch_start;
  FILCH_ASSERT(normal_ring(queue)->head <= normal_ring(queue)->tail_seen);
  queue->is_batch_open = false;
}

/* Overwriting the additions of late claims does no harm. */
static void count_removal(filch_queue *queue) {
  FILCH_ASSERT(!queue->is_batch_open);
  const uint32_t removed = filch_queue_removed(queue) + 1;
  atomic_store_explicit(&queue->batch, batch_of(removed, removed), memory_order_release);
}

/* ---- The tail ---- */

/* The length, or more; but exact if it is at least `limit`. */
static uint32_t length_if_at_least(filch_queue *queue, size_t limit) {
  const uint32_t pushed = (uint32_t)atomic_load_explicit(&queue->pushed, memory_order_relaxed);
  if (pushed - queue->removed_seen >= limit) queue->removed_seen = filch_queue_removed(queue);
  return pushed - queue->removed_seen;
}

bool filch_queue_is_full(filch_queue *queue, size_t capacity) {
  return length_if_at_least(queue, capacity) >= capacity;
}

/* Under both locks. */
static bool rebuild(filch_queue *queue, filch_priority_ring *ring) {
  filch_queue_close_batch(queue);
  await_consumers(queue);
  return filch_ring_rebuild(ring);
}

/* Under both locks, before a push to the ring. */
static void update_has_priorities(filch_queue *queue, const filch_priority_ring *ring) {
  const bool has_priorities = ring != normal_ring(queue) ||
                              filch_ring_has_job(filch_queue_ring(queue, FILCH_PRIORITY_LOW)) ||
                              filch_ring_has_job(filch_queue_ring(queue, FILCH_PRIORITY_HIGH));
  if (has_priorities) filch_queue_close_batch(queue);
  if (has_priorities != queue->has_priorities) queue->has_priorities = has_priorities;
}

/* Finds the slots that have become free since the last lap. */
__attribute__((noinline)) static bool reclaim_slots(filch_queue *queue, filch_priority_ring *ring) {
  filch_lock_acquire(&queue->head_lock);
  update_has_priorities(queue, ring);
  const bool has_had_batch = queue->has_had_batch && ring == normal_ring(queue);
  if (has_had_batch) queue->has_had_batch = queue->is_batch_open;
  ring->head_seen = ring->head + (queue->is_batch_open ? filch_queue_removed(queue) - queue->batch_start : 0);
  /* Waiting for the consumers costs a cache miss for each, so a ring with batches is kept at most half full. */
  const uint64_t free_slots = filch_ring_free_slots(ring);
  if (free_slots == 0 || (has_had_batch && free_slots < ring->size / 2)) (void)rebuild(queue, ring);
  filch_lock_release(&queue->head_lock);
  FILCH_RACE_POINT("queue: about to wait for the consumers");
  if (has_had_batch) await_consumers(queue);
  return filch_ring_free_slots(ring) > 0;
}

bool filch_queue_reserve(filch_queue *queue, filch_priority_ring *ring) {
  const bool is_ready = filch_ring_free_slots(ring) > 0 && (ring == normal_ring(queue) || queue->has_priorities);
  return is_ready || reclaim_slots(queue, ring);
}

void filch_queue_push(filch_queue *queue, filch_priority_ring *ring, const filch_entry *entry) {
  if (length_if_at_least(queue, queue->peak) >= queue->peak) queue->peak++;
  /* First, so that the head never sees more removed than pushed. */
  const uint64_t pushed = atomic_load_explicit(&queue->pushed, memory_order_relaxed);
  atomic_store_explicit(&queue->pushed, pushed + 1, memory_order_relaxed);
  filch_ring_push(ring, entry);
}

/* ---- The head ---- */

/* The highest ring that has a job, unless a lower one has been passed over too often. Null if all are empty. */
static filch_priority_ring *whose_turn(filch_queue *queue) {
  filch_queue_close_batch(queue);
  if (!queue->has_priorities) return filch_ring_has_job(normal_ring(queue)) ? normal_ring(queue) : NULL;
  filch_priority_ring *chosen = NULL;
  for (size_t i = FILCH_PRIORITIES; i-- > 0;) {
    filch_priority_ring *const ring = &queue->rings[i];
    if (filch_ring_has_job(ring) && (chosen == NULL || ring->passed_over >= MOST_PASSED_OVER)) chosen = ring;
  }
  return chosen;
}

bool filch_queue_has_job(filch_queue *queue) {
  return filch_batch_length(atomic_load_explicit(&queue->batch, memory_order_relaxed)) > 0 || whose_turn(queue) != NULL;
}

/* Null if the ring's first job is a plain one. */
static const filch_fiber *first_fiber(const filch_priority_ring *ring) {
  return filch_fiber_of(filch_ring_entry(ring, ring->head));
}

bool filch_queue_is_plain_job_next(filch_queue *queue) {
  const filch_priority_ring *const ring = whose_turn(queue);
  return ring != NULL && first_fiber(ring) == NULL;
}

/* Uses only what whose_turn() has seen of the rings. The highest that has a job is not passed over for its priority. */
static void age_other_rings(filch_queue *queue, filch_priority_ring *chosen) {
  bool has_higher = false;
  for (size_t i = FILCH_PRIORITIES; i-- > 0;) {
    filch_priority_ring *const ring = &queue->rings[i];
    if (ring->head == ring->tail_seen) continue;
    ring->passed_over += has_higher;
    has_higher = true;
  }
  chosen->passed_over = 0;
}

static void pop_in_turn(filch_queue *queue, filch_priority_ring *ring, filch_entry *entry) {
  if (queue->has_priorities) age_other_rings(queue, ring);
  filch_ring_pop(ring, entry);
  count_removal(queue);
}

bool filch_queue_pop(filch_queue *queue, filch_entry *entry) {
  if (queue->is_batch_open && filch_queue_claim(queue, entry)) return true;
  filch_priority_ring *const ring = whose_turn(queue);
  if (ring != NULL) pop_in_turn(queue, ring, entry);
  return ring != NULL;
}

bool filch_queue_pop_fiber(filch_queue *queue, filch_fiber_filter accepts, filch_entry *entry) {
  filch_priority_ring *const ring = whose_turn(queue);
  const filch_fiber *const fiber = ring != NULL ? first_fiber(ring) : NULL;
  if (fiber == NULL || (accepts != NULL && !accepts(fiber))) return false;
  pop_in_turn(queue, ring, entry);
  return true;
}

filch_future *filch_queue_find_fiber(filch_queue *queue, int64_t latest_ns) {
  filch_queue_close_batch(queue);
  for (size_t i = FILCH_PRIORITIES; i-- > 0;) {
    const filch_entry *const first = filch_ring_find_fiber(&queue->rings[i]);
    if (first != NULL && first->accepted_ns <= latest_ns) return first->future;
  }
  return NULL;
}

bool filch_queue_pop_lowest(filch_queue *queue, const filch_priority_ring *highest, filch_entry *entry) {
  filch_queue_close_batch(queue);
  for (filch_priority_ring *ring = queue->rings; ring <= highest; ring++) {
    if (!filch_ring_has_job(ring)) continue;
    filch_ring_pop(ring, entry);
    count_removal(queue);
    return true;
  }
  return false;
}

bool filch_queue_holds(filch_queue *queue, const filch_future *future) {
  if (future->ring == NULL || future->index < future->ring->head) return false;
  filch_queue_close_batch(queue);
  return future->index >= future->ring->head;
}

bool filch_queue_remove(filch_queue *queue, filch_future *future, filch_entry *entry) {
  if (!filch_queue_holds(queue, future)) return false;
  filch_ring_remove(future->ring, future->index, entry);
  future->ring = NULL;
  count_removal(queue);
  return true;
}

/* ---- Both ends ---- */

static bool is_oversized(const filch_priority_ring *ring) {
  return ring->size > FILCH_KEPT_SLOTS && filch_ring_tail(ring) - ring->head - ring->gaps < ring->size / 8;
}

bool filch_queue_is_oversized(filch_queue *queue) {
  return is_oversized(&queue->rings[0]) || is_oversized(&queue->rings[1]) || is_oversized(&queue->rings[2]);
}

static void lock_both(filch_queue *queue) {
  filch_lock_acquire(&queue->tail_lock);
  filch_lock_acquire(&queue->head_lock);
}

static void unlock_both(filch_queue *queue) {
  filch_lock_release(&queue->head_lock);
  filch_lock_release(&queue->tail_lock);
}

void filch_queue_shrink(filch_queue *queue) {
  lock_both(queue);
  for (size_t i = 0; i < FILCH_PRIORITIES; i++) {
    if (is_oversized(&queue->rings[i])) (void)rebuild(queue, &queue->rings[i]);
  }
  unlock_both(queue);
}

uint32_t filch_queue_freeze(filch_queue *queue) {
  lock_both(queue);
  filch_queue_close_batch(queue);
  const uint32_t count = filch_queue_consumer_count(queue);
  for (uint32_t i = 0; i < count; i++) filch_spinlock_acquire(&queue->consumers[i].lock);
  return count;
}

void filch_queue_thaw(filch_queue *queue, uint32_t consumer_count) {
  for (uint32_t i = 0; i < consumer_count; i++) filch_spinlock_release(&queue->consumers[i].lock);
  unlock_both(queue);
}
