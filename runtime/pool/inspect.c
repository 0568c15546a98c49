/* Snapshots and stragglers. */
#include "deque/assertion.h"
#include "deque/tsan.h"
#include "runtime/lifecycle/sized.h"
#include "runtime/pool/state.h"

static void add_tally(filch_pool_stats *stats, const filch_tally *tally, bool has_histograms) {
  stats->completed += tally->completed;
  stats->failed += tally->failed;
  stats->discarded += tally->discarded;
  stats->cancelled += tally->cancelled;
  for (size_t i = 0; has_histograms && i < FILCH_POOL_BUCKETS; i++) {
    stats->queue_wait[i] += tally->queue_wait[i];
    stats->run_time[i] += tally->run_time[i];
  }
}

/* While the queue is frozen. */
static filch_pool_stats read_stats(const filch_pool *pool, uint32_t worker_count) {
  filch_pool_stats stats = {
      .threads = atomic_load_explicit(&pool->places.thread_count, memory_order_relaxed),
      .queued = filch_queue_length(&pool->queue),
      .peak_queued = pool->queue.peak,
      .blocked = pool->blocked,
      .submitted = atomic_load_explicit(&pool->queue.pushed, memory_order_relaxed) + pool->unqueued,
      .rejected = pool->rejected,
      .caller_ran = pool->caller_ran,
      .overflowed = pool->overflowed};
  add_tally(&stats, &pool->tally, pool->config.timing);
  for (uint32_t i = 0; i < worker_count; i++) add_tally(&stats, &pool->places.workers[i].tally, pool->config.timing);
  const uint64_t ended = stats.completed + stats.failed + stats.discarded + stats.cancelled;
  FILCH_ASSERT(stats.queued + ended <= stats.submitted);
  stats.active = (size_t)(stats.submitted - stats.queued - ended);
  return stats;
}

filch_status filch_pool_snapshot_sized(filch_pool *pool, filch_pool_stats *stats, size_t size) {
  const filch_status status = stats != NULL ? filch_pool_check(pool) : FILCH_NULL_ARGUMENT;
  if (status != FILCH_OK) return status;
  const uint32_t worker_count = filch_queue_freeze(&pool->queue);
  const filch_pool_stats own = read_stats(pool, worker_count);
  filch_queue_thaw(&pool->queue, worker_count);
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
  if (entry->job == NULL) return;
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
  const uint64_t tail = filch_ring_tail(ring);
  for (uint64_t i = ring->head; i != tail && list->room > 0; i++) list_entry(list, filch_ring_entry(ring, i), false);
}

filch_status filch_pool_stragglers_sized(filch_pool *pool, filch_straggler *stragglers, size_t size, size_t capacity,
                                         size_t *count) {
  if (count == NULL || (stragglers == NULL && capacity != 0)) return FILCH_NULL_ARGUMENT;
  const filch_status status = filch_pool_check(pool);
  if (status != FILCH_OK) return status;
  listing list = {.next = (char *)stragglers, .element_size = size, .room = capacity};
  const uint32_t worker_count = filch_queue_freeze(&pool->queue);
  const filch_pool_stats stats = read_stats(pool, worker_count);
  *count = stats.active + stats.queued;
  for (uint32_t i = 0; i < worker_count && list.room > 0; i++) {
    list_entry(&list, &pool->places.workers[i].runner.entry, true);
  }
  for (filch_link *link = pool->runners.first; link != NULL && list.room > 0; link = link->next) {
    list_entry(&list, &FILCH_ELEMENT_OF(link, filch_runner)->entry, true);
  }
  for (size_t i = FILCH_PRIORITIES; i-- > 0;) list_ring(&list, &pool->queue.rings[i]);
  filch_queue_thaw(&pool->queue, worker_count);
  return FILCH_OK;
}
