#include "runtime/pool/queue.h"

#include <stdlib.h>

#include "runtime/pool/future.h"

/* Age is counted in turns, which needs no clock. pool.h states the number. */
enum { MOST_PASSED_OVER = 16 };

void filch_queue_destroy(filch_queue *queue) {
  for (size_t i = 0; i < FILCH_PRIORITIES; i++) free(queue->rings[i].slots);
}

/* The length, or more; but exact if it is at least `limit`. */
static uint64_t length_if_at_least(filch_queue *queue, uint64_t limit) {
  const uint64_t pushed = atomic_load_explicit(&queue->pushed, memory_order_relaxed);
  if (pushed - queue->removed_seen >= limit) queue->removed_seen = filch_queue_removed(queue);
  return pushed - queue->removed_seen;
}

bool filch_queue_is_full(filch_queue *queue, size_t capacity) {
  return length_if_at_least(queue, capacity) >= capacity;
}

bool filch_queue_reserve(filch_queue *queue, filch_priority_ring *ring) {
  if (filch_priority_ring_has_slot(ring)) return true;
  filch_lock_acquire(&queue->head_lock);
  const bool is_rebuilt = filch_priority_ring_rebuild(ring); /* A ring's first push always comes here. */
  queue->has_priorities |= ring != filch_queue_ring(queue, FILCH_PRIORITY_NORMAL);
  filch_lock_release(&queue->head_lock);
  return is_rebuilt;
}

static void count_one(_Atomic uint64_t *count) {
  atomic_store_explicit(count, atomic_load_explicit(count, memory_order_relaxed) + 1, memory_order_relaxed);
}

void filch_queue_push(filch_queue *queue, filch_priority_ring *ring, const filch_entry *entry) {
  if (length_if_at_least(queue, queue->peak) >= queue->peak) queue->peak++;
  count_one(&queue->pushed); /* First, so that the head never sees more removed than pushed. */
  filch_priority_ring_push(ring, entry);
}

bool filch_queue_is_empty(filch_queue *queue) {
  for (size_t i = 0; i < FILCH_PRIORITIES; i++) {
    if (filch_priority_ring_has_job(&queue->rings[i])) return false;
  }
  return true;
}

static void pop_from(filch_queue *queue, filch_priority_ring *ring, filch_entry *entry) {
  filch_priority_ring_pop(ring, entry);
  count_one(&queue->removed);
}

static filch_priority_ring *whose_turn(filch_queue *queue) {
  if (!queue->has_priorities) {
    filch_priority_ring *const only = filch_queue_ring(queue, FILCH_PRIORITY_NORMAL);
    return filch_priority_ring_has_job(only) ? only : NULL;
  }
  filch_priority_ring *chosen = NULL;
  for (size_t i = FILCH_PRIORITIES; i-- > 0;) {
    filch_priority_ring *const ring = &queue->rings[i];
    if (filch_priority_ring_has_job(ring) && (chosen == NULL || ring->passed_over++ >= MOST_PASSED_OVER)) chosen = ring;
  }
  if (chosen != NULL) chosen->passed_over = 0;
  return chosen;
}

bool filch_queue_pop(filch_queue *queue, filch_entry *entry) {
  filch_priority_ring *const ring = whose_turn(queue);
  if (ring != NULL) pop_from(queue, ring, entry);
  return ring != NULL;
}

bool filch_queue_pop_lowest(filch_queue *queue, const filch_priority_ring *highest, filch_entry *entry) {
  for (filch_priority_ring *ring = queue->rings; ring <= highest; ring++) {
    if (!filch_priority_ring_has_job(ring)) continue;
    pop_from(queue, ring, entry);
    return true;
  }
  return false;
}

bool filch_queue_remove(filch_queue *queue, const filch_future *future, filch_entry *entry) {
  if (future->ring == NULL) return false;
  filch_priority_ring_remove(future->ring, future->index, entry);
  count_one(&queue->removed);
  return true;
}
