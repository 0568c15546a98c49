#include "runtime/pool/queue.h"

#include <stdlib.h>

#include "runtime/pool/future.h"

/* Age is counted in turns, which needs no clock. pool.h states the number. */
enum { MOST_PASSED_OVER = 16 };

void filch_queue_destroy(filch_queue *queue) {
  for (size_t i = 0; i < FILCH_TIERS; i++) free(queue->tiers[i].slots);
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

bool filch_queue_reserve(filch_queue *queue, filch_tier *tier) {
  if (filch_tier_has_slot(tier)) return true;
  filch_lock_acquire(&queue->head_lock);
  const bool is_rebuilt = filch_tier_rebuild(tier); /* A tier's first push always comes here. */
  queue->has_priorities |= tier != filch_queue_tier(queue, FILCH_PRIORITY_NORMAL);
  filch_lock_release(&queue->head_lock);
  return is_rebuilt;
}

static void count_one(_Atomic uint64_t *count) {
  atomic_store_explicit(count, atomic_load_explicit(count, memory_order_relaxed) + 1, memory_order_relaxed);
}

void filch_queue_push(filch_queue *queue, filch_tier *tier, const filch_entry *entry) {
  if (length_if_at_least(queue, queue->peak) >= queue->peak) queue->peak++;
  count_one(&queue->pushed); /* First, so that the head never sees more removed than pushed. */
  filch_tier_push(tier, entry);
}

bool filch_queue_is_empty(filch_queue *queue) {
  for (size_t i = 0; i < FILCH_TIERS; i++) {
    if (filch_tier_has_job(&queue->tiers[i])) return false;
  }
  return true;
}

static void pop_from(filch_queue *queue, filch_tier *tier, filch_entry *entry) {
  filch_tier_pop(tier, entry);
  count_one(&queue->removed);
}

static filch_tier *whose_turn(filch_queue *queue) {
  if (!queue->has_priorities) {
    filch_tier *const only = filch_queue_tier(queue, FILCH_PRIORITY_NORMAL);
    return filch_tier_has_job(only) ? only : NULL;
  }
  filch_tier *chosen = NULL;
  for (size_t i = FILCH_TIERS; i-- > 0;) {
    filch_tier *const tier = &queue->tiers[i];
    if (filch_tier_has_job(tier) && (chosen == NULL || tier->passed_over++ >= MOST_PASSED_OVER)) chosen = tier;
  }
  if (chosen != NULL) chosen->passed_over = 0;
  return chosen;
}

bool filch_queue_pop(filch_queue *queue, filch_entry *entry) {
  filch_tier *const tier = whose_turn(queue);
  if (tier != NULL) pop_from(queue, tier, entry);
  return tier != NULL;
}

bool filch_queue_pop_lowest(filch_queue *queue, const filch_tier *highest, filch_entry *entry) {
  for (filch_tier *tier = queue->tiers; tier <= highest; tier++) {
    if (!filch_tier_has_job(tier)) continue;
    pop_from(queue, tier, entry);
    return true;
  }
  return false;
}

bool filch_queue_pluck(filch_queue *queue, const filch_future *future, filch_entry *entry) {
  if (future->tier == NULL) return false;
  filch_tier_pluck(future->tier, future->index, entry);
  count_one(&queue->removed);
  return true;
}
