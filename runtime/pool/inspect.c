/* Snapshots and stragglers. */
#include "deque/tsan.h"
#include "runtime/pool/runner.h"
#include "runtime/scheduler/sized.h"
#include "runtime/scheduler/state.h"

filch_status filch_pool_snapshot_sized(filch_pool *pool, filch_pool_stats *stats, size_t size) {
  const filch_status status = stats != NULL ? filch_pool_check(pool) : FILCH_NULL_ARGUMENT;
  if (status != FILCH_OK) return status;
  filch_pool_lock_both(pool);
  filch_pool_stats own = {.threads = atomic_load_explicit(&pool->workers.thread_count, memory_order_relaxed),
                          .active = pool->active,
                          .queued = (size_t)filch_queue_length(&pool->queue),
                          .peak_queued = (size_t)pool->queue.peak,
                          .blocked = pool->blocked,
                          .submitted = atomic_load_explicit(&pool->queue.pushed, memory_order_relaxed) + pool->unqueued,
                          .completed = pool->completed,
                          .failed = pool->failed,
                          .discarded = pool->discarded,
                          .cancelled = pool->cancelled,
                          .rejected = pool->rejected,
                          .caller_ran = pool->caller_ran,
                          .overflowed = pool->overflowed};
  memcpy(own.queue_wait, pool->queue_wait, sizeof own.queue_wait);
  memcpy(own.run_time, pool->run_time, sizeof own.run_time);
  filch_pool_unlock_both(pool);
  FILCH_TSAN_ACQUIRE(pool); /* The counts say that jobs have ended. */
  filch_copy_sized(stats, size, &own, sizeof own);
  return FILCH_OK;
}

typedef struct listing {
  char *next;
  size_t element_size;
  size_t room;
} listing;

static void list_entry(listing *list, const filch_entry *entry, bool is_active) {
  filch_straggler straggler;
  memset(&straggler, 0, sizeof straggler); /* A newer caller may have a field in the padding. */
  straggler.job = entry->job;
  straggler.argument = entry->argument;
  straggler.is_active = is_active;
  filch_copy_sized(list->next, list->element_size, &straggler, sizeof straggler);
  list->next += list->element_size;
  list->room--;
}

static void list_ring(listing *list, const filch_priority_ring *ring) {
  const uint64_t tail = atomic_load_explicit(&ring->tail, memory_order_relaxed);
  for (uint64_t i = atomic_load_explicit(&ring->head, memory_order_relaxed); i != tail && list->room > 0; i++) {
    if (filch_priority_ring_slot(ring, i)->job != NULL) list_entry(list, filch_priority_ring_slot(ring, i), false);
  }
}

filch_status filch_pool_stragglers_sized(filch_pool *pool, filch_straggler *stragglers, size_t size, size_t capacity,
                                         size_t *count) {
  if (count == NULL || (stragglers == NULL && capacity != 0)) return FILCH_NULL_ARGUMENT;
  const filch_status status = filch_pool_check(pool);
  if (status != FILCH_OK) return status;
  listing list = {.next = (char *)stragglers, .element_size = size, .room = capacity};
  filch_pool_lock_both(pool);
  *count = pool->active + (size_t)filch_queue_length(&pool->queue);
  for (const filch_runner *runner = pool->runners; runner != NULL && list.room > 0; runner = runner->next) {
    list_entry(&list, &runner->entry, true);
  }
  for (size_t i = FILCH_PRIORITIES; i-- > 0;) list_ring(&list, &pool->queue.rings[i]);
  filch_pool_unlock_both(pool);
  return FILCH_OK;
}
